/* Wrong arguments to datatype calls are refused, by name and value.
 *
 * ranks: 1
 */
#include "check.h"

#define INTS(...) ((int[]){__VA_ARGS__})

static MPI_Datatype type;

static void test_constructors(void)
{
    MPI_Aint places[] = {0, 8};

    CHECK_FAILS(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT, "count is -1");
    CHECK_FAILS(MPI_Type_contiguous(1, MPI_INT, NULL), MPI_ERR_ARG, "newtype is NULL");
    CHECK_FAILS(MPI_Type_vector_c(1, -2, 1, MPI_INT, &type), MPI_ERR_ARG, "blocklength is -2");
    CHECK_FAILS(MPI_Type_indexed(2, INTS(1, -3), INTS(0, 4), MPI_INT, &type), MPI_ERR_ARG,
                "array_of_blocklengths[1] is -3");
    CHECK_FAILS(MPI_Type_create_struct(2, INTS(1, 1), places,
                                       (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL}, &type),
                MPI_ERR_TYPE, "array_of_types[1] is MPI_DATATYPE_NULL");

    CHECK_FAILS(MPI_Type_create_f90_real(99, 1, &type), MPI_ERR_ARG, "p is 99");
    CHECK_FAILS(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG, "r is 39");
    CHECK_FAILS(MPI_Type_match_size(MPI_TYPECLASS_REAL, 5, &type), MPI_ERR_ARG, "size is 5");
}

static void test_elements_beyond_all_addresses(void)
{
    MPI_Datatype sparse;
    int value = 0;

    MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)1 << 62, &sparse);
    MPI_Type_commit(&sparse);
    CHECK_FAILS(MPI_Send(&value, 8, sparse, 0, 0, MPI_COMM_SELF), MPI_ERR_COUNT, "too far");
    MPI_Type_free(&sparse);
}

static void test_overflow(void)
{
    const int too_large = MPI_ERR_VALUE_TOO_LARGE;

    CHECK_FAILS(MPI_Type_contiguous_c(INT64_MAX / 2, MPI_INT, &type), too_large, "newtype");
    CHECK_FAILS(MPI_Type_vector_c(3, 1, INT64_MIN / 4, MPI_INT, &type), too_large, "newtype");
    CHECK_FAILS(MPI_Type_create_resized_c(MPI_INT, INT64_MAX, 1, &type), too_large, "newtype");
    CHECK_FAILS(MPI_Type_create_hindexed_block_c(2, 1, (MPI_Count[]){INT64_MIN, 8}, MPI_INT, &type),
                too_large, "newtype");
    CHECK_FAILS(MPI_Status_set_elements_c(&(MPI_Status){0}, MPI_INT, INT64_MAX), MPI_ERR_COUNT,
                "count is 9223372036854775807");
}

static int subarray(int part, int start, int order)
{
    return MPI_Type_create_subarray(1, INTS(8), &part, &start, order, MPI_INT, &type);
}

static int darray(int process, int distribution, int argument, int processes)
{
    return MPI_Type_create_darray(2, process, 1, INTS(8), &distribution, &argument, &processes,
                                  MPI_ORDER_C, MPI_INT, &type);
}

static void test_arrays(void)
{
    CHECK_FAILS(subarray(5, 4, MPI_ORDER_C), MPI_ERR_ARG, "array_of_subsizes[0] is 5");
    CHECK_FAILS(subarray(5, -1, MPI_ORDER_C), MPI_ERR_ARG, "array_of_starts[0] is -1");
    CHECK_FAILS(subarray(5, 0, 7), MPI_ERR_ARG, "order is 7");

    CHECK_FAILS(darray(2, MPI_DISTRIBUTE_BLOCK, 4, 2), MPI_ERR_RANK, "rank is 2");
    CHECK_FAILS(darray(0, MPI_DISTRIBUTE_BLOCK, 3, 2), MPI_ERR_ARG, "array_of_dargs[0] is 3");
    CHECK_FAILS(darray(0, MPI_DISTRIBUTE_CYCLIC, 1, 0), MPI_ERR_ARG, "array_of_psizes[0] is 0");
    CHECK_FAILS(darray(0, MPI_DISTRIBUTE_CYCLIC, 1, 3), MPI_ERR_ARG, "size is 2");
    CHECK_FAILS(darray(0, 5, 1, 2), MPI_ERR_ARG, "array_of_distribs[0] is 5");
}

static void test_handles(void)
{
    MPI_Datatype other = MPI_INT;
    int number;

    CHECK_FAILS(MPI_Type_free(&other), MPI_ERR_TYPE, "MPI_INT, which is predefined");
    CHECK_FAILS(MPI_Type_get_contents(other, 0, 0, 0, NULL, NULL, NULL), MPI_ERR_TYPE, "MPI_INT");
    MPI_Type_create_f90_integer(3, &other);
    CHECK_FAILS(MPI_Type_free(&other), MPI_ERR_TYPE, "predefined");

    MPI_Type_contiguous_c(1, MPI_INT, &type);
    CHECK_FAILS(MPI_Send(&number, 1, type, 0, 0, MPI_COMM_SELF), MPI_ERR_TYPE, "committed");
    CHECK_FAILS(MPI_Type_get_envelope(type, &number, &number, &number, &number), MPI_ERR_TYPE,
                "large counts");
    CHECK_FAILS(MPI_Type_get_contents_c(type, 0, 0, 0, 1, NULL, NULL, NULL, &other), MPI_ERR_ARG,
                "max_large_counts is 0");

    other = type;
    MPI_Type_free(&type);
    CHECK_FAILS(MPI_Type_size(other, &number), MPI_ERR_TYPE, "has been freed");
}

static void test_packing(void)
{
    int values[2] = {0};
    char packed[8] = "";
    int position = 1;
    MPI_Aint bytes;

    CHECK_FAILS(MPI_Pack(values, 2, MPI_INT, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_TRUNCATE,
                "outsize is 8, but 8 bytes are needed at position 1");
    CHECK_FAILS(MPI_Unpack(packed, 8, &position, values, 2, MPI_INT, MPI_COMM_SELF),
                MPI_ERR_TRUNCATE, "insize is 8");
    CHECK_FAILS(MPI_Pack(values, 1, MPI_INT, NULL, 8, &position, MPI_COMM_SELF), MPI_ERR_BUFFER,
                "outbuf is NULL");
    CHECK_EQUAL(position, 1);

    position = -1;
    CHECK_FAILS(MPI_Pack(values, 1, MPI_INT, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_ARG,
                "position is -1");
    CHECK_FAILS(MPI_Pack_external_size("native", 1, MPI_INT, &bytes), MPI_ERR_UNSUPPORTED_DATAREP,
                "datarep is \"native\"");

    MPI_Pack_size(1 << 30, MPI_INT, MPI_COMM_SELF, &position);
    CHECK_EQUAL(position, MPI_UNDEFINED);
}

int main(void)
{
    start_test();
    return_errors();
    test_constructors();
    test_overflow();
    test_elements_beyond_all_addresses();
    test_arrays();
    test_handles();
    test_packing();
    MPI_Finalize();
}
