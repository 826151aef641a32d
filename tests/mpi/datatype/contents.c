/* A datatype tells how it was made, and what it is called.
 *
 * ranks: 1
 */
#include "check.h"

#define INTS(...) ((int[]){__VA_ARGS__})
#define AINTS(...) ((MPI_Aint[]){__VA_ARGS__})
#define COUNTS(...) ((MPI_Count[]){__VA_ARGS__})
#define ROOM 16

static MPI_Datatype type;

/* The text has the integers, the addresses after "a" and the large counts after "c". Each type in
 * the contents is MPI_INT. */
static void check_contents(int expected_combiner, int expected_types, const char *expected)
{
    int integers[ROOM];
    MPI_Aint addresses[ROOM];
    MPI_Count counts[ROOM];
    MPI_Datatype types[ROOM];
    MPI_Count lengths[4];
    char text[256] = "";
    char *end = text;
    int combiner;

    MPI_Type_get_envelope_c(type, &lengths[0], &lengths[1], &lengths[2], &lengths[3], &combiner);
    MPI_Type_get_contents_c(type, ROOM, ROOM, ROOM, ROOM, integers, addresses, counts, types);
    CHECK_EQUAL(combiner, expected_combiner);
    CHECK_EQUAL(lengths[3], expected_types);

    for (int i = 0; i < lengths[0]; i++)
        end += sprintf(end, "%d ", integers[i]);
    for (int i = 0; i < lengths[1]; i++)
        end += sprintf(end, "a%ld ", (long)addresses[i]);
    for (int i = 0; i < lengths[2]; i++)
        end += sprintf(end, "c%ld ", (long)counts[i]);
    for (int i = 0; i < lengths[3]; i++)
        CHECK(types[i] == MPI_INT);
    check_that(strcmp(text, expected) == 0, expected, __FILE__, __LINE__);

    if (expected_types > 0)
        MPI_Type_free(&type);
}

static void test_small_forms(void)
{
    MPI_Type_dup(MPI_INT, &type);
    check_contents(MPI_COMBINER_DUP, 1, "");
    MPI_Type_contiguous(3, MPI_INT, &type);
    check_contents(MPI_COMBINER_CONTIGUOUS, 1, "3 ");
    MPI_Type_vector(3, 2, -5, MPI_INT, &type);
    check_contents(MPI_COMBINER_VECTOR, 1, "3 2 -5 ");
    MPI_Type_create_hvector(3, 2, 20, MPI_INT, &type);
    check_contents(MPI_COMBINER_HVECTOR, 1, "3 2 a20 ");
    MPI_Type_indexed(2, INTS(1, 0), INTS(4, 9), MPI_INT, &type);
    check_contents(MPI_COMBINER_INDEXED, 1, "2 1 0 4 9 ");
    MPI_Type_create_hindexed(2, INTS(1, 3), AINTS(4, 12), MPI_INT, &type);
    check_contents(MPI_COMBINER_HINDEXED, 1, "2 1 3 a4 a12 ");
    MPI_Type_create_indexed_block(2, 3, INTS(4, 9), MPI_INT, &type);
    check_contents(MPI_COMBINER_INDEXED_BLOCK, 1, "2 3 4 9 ");
    MPI_Type_create_hindexed_block(2, 3, AINTS(4, 20), MPI_INT, &type);
    check_contents(MPI_COMBINER_HINDEXED_BLOCK, 1, "2 3 a4 a20 ");
    MPI_Type_create_struct(2, INTS(1, 3), AINTS(0, 8), (MPI_Datatype[]){MPI_INT, MPI_INT}, &type);
    check_contents(MPI_COMBINER_STRUCT, 2, "2 1 3 a0 a8 ");
    MPI_Type_create_subarray(2, INTS(8, 9), INTS(4, 5), INTS(1, 3), MPI_ORDER_C, MPI_INT, &type);
    check_contents(MPI_COMBINER_SUBARRAY, 1, "2 8 9 4 5 1 3 12 ");
    MPI_Type_create_darray(4, 3, 1, INTS(50), INTS(MPI_DISTRIBUTE_CYCLIC), INTS(2), INTS(4),
                           MPI_ORDER_FORTRAN, MPI_INT, &type);
    check_contents(MPI_COMBINER_DARRAY, 1, "4 3 1 50 18 2 4 15 ");
    MPI_Type_create_resized(MPI_INT, -4, 16, &type);
    check_contents(MPI_COMBINER_RESIZED, 1, "a-4 a16 ");
}

static void test_large_forms(void)
{
    MPI_Type_contiguous_c(5000000000, MPI_INT, &type);
    check_contents(MPI_COMBINER_CONTIGUOUS, 1, "c5000000000 ");
    MPI_Type_vector_c(3, 2, -5, MPI_INT, &type);
    check_contents(MPI_COMBINER_VECTOR, 1, "c3 c2 c-5 ");
    MPI_Type_create_hvector_c(3, 2, 20, MPI_INT, &type);
    check_contents(MPI_COMBINER_HVECTOR, 1, "c3 c2 c20 ");
    MPI_Type_indexed_c(2, COUNTS(1, 0), COUNTS(4, 9), MPI_INT, &type);
    check_contents(MPI_COMBINER_INDEXED, 1, "c2 c1 c0 c4 c9 ");
    MPI_Type_create_hindexed_c(0, NULL, NULL, MPI_INT, &type);
    check_contents(MPI_COMBINER_HINDEXED, 1, "c0 ");
    MPI_Type_create_indexed_block_c(2, 3, COUNTS(4, 9), MPI_INT, &type);
    check_contents(MPI_COMBINER_INDEXED_BLOCK, 1, "c2 c3 c4 c9 ");
    MPI_Type_create_hindexed_block_c(2, 3, COUNTS(4, 20), MPI_INT, &type);
    check_contents(MPI_COMBINER_HINDEXED_BLOCK, 1, "c2 c3 c4 c20 ");
    MPI_Type_create_struct_c(1, COUNTS(3), COUNTS(8), (MPI_Datatype[]){MPI_INT}, &type);
    check_contents(MPI_COMBINER_STRUCT, 1, "c1 c3 c8 ");
    MPI_Type_create_subarray_c(1, COUNTS(8), COUNTS(4), COUNTS(3), MPI_ORDER_C, MPI_INT, &type);
    check_contents(MPI_COMBINER_SUBARRAY, 1, "1 12 c8 c4 c3 ");
    MPI_Type_create_darray_c(4, 3, 1, COUNTS(50), INTS(MPI_DISTRIBUTE_CYCLIC), INTS(2), INTS(4),
                             MPI_ORDER_FORTRAN, MPI_INT, &type);
    check_contents(MPI_COMBINER_DARRAY, 1, "4 3 1 18 2 4 15 c50 ");
    MPI_Type_create_resized_c(MPI_INT, -4, 16, &type);
    check_contents(MPI_COMBINER_RESIZED, 1, "c-4 c16 ");
}

static MPI_Count size_of(MPI_Datatype any)
{
    MPI_Count bytes;

    MPI_Type_size_x(any, &bytes);
    return bytes;
}

static void test_freed_part_comes_back(void)
{
    MPI_Datatype part;
    int lengths[3];
    int combiner;
    int count;

    MPI_Type_contiguous(3, MPI_INT, &part);
    MPI_Type_contiguous(2, part, &type);
    MPI_Type_free(&part);

    MPI_Type_get_envelope(type, &lengths[0], &lengths[1], &lengths[2], &combiner);
    MPI_Type_get_contents(type, lengths[0], lengths[1], lengths[2], &count, NULL, &part);
    MPI_Type_free(&type);
    CHECK_EQUAL(count, 2);
    CHECK_EQUAL(size_of(part), 3 * sizeof(int));
    MPI_Type_free(&part);

    MPI_Type_get_envelope(MPI_DOUBLE_INT, &lengths[0], &lengths[1], &lengths[2], &combiner);
    CHECK_EQUAL(combiner, MPI_COMBINER_NAMED);
}

static void test_chosen_types(void)
{
    MPI_Datatype again;
    double sum = 2;

    MPI_Type_create_f90_integer(10, &type);
    check_contents(MPI_COMBINER_F90_INTEGER, 0, "10 ");
    CHECK_EQUAL(size_of(type), 8);
    MPI_Type_create_f90_complex(MPI_UNDEFINED, 37, &type);
    check_contents(MPI_COMBINER_F90_COMPLEX, 0, "-32766 37 ");
    CHECK_EQUAL(size_of(type), 8);
    MPI_Type_create_f90_real(7, 1, &type);
    check_contents(MPI_COMBINER_F90_REAL, 0, "7 1 ");

    MPI_Type_create_f90_real(7, 1, &again);
    CHECK(again == type);
    MPI_Reduce_local(&(double){3}, &sum, 1, type, MPI_SUM);
    CHECK(sum == 5);

    MPI_Type_match_size(MPI_TYPECLASS_REAL, 16, &type);
    CHECK(type == MPI_REAL16);
    MPI_Type_get_value_index(MPI_SHORT, MPI_INT, &type);
    CHECK(type == MPI_SHORT_INT);
    MPI_Type_get_value_index(MPI_BYTE, MPI_FLOAT, &type);
    CHECK(type == MPI_DATATYPE_NULL);
}

static void check_name(MPI_Datatype any, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;

    MPI_Type_get_name(any, name, &length);
    CHECK(strcmp(name, expected) == 0);
    CHECK_EQUAL(length, strlen(expected));
}

static void test_names(void)
{
    char too_long[2 * MPI_MAX_OBJECT_NAME] = "";

    check_name(MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL");
    check_name(MPI_CXX_LONG_DOUBLE_COMPLEX, "MPI_CXX_LONG_DOUBLE_COMPLEX");
    MPI_Type_set_name(MPI_FLOAT, " single  ");
    check_name(MPI_FLOAT, " single");

    MPI_Type_dup(MPI_FLOAT, &type);
    check_name(type, "");
    memset(too_long, 'x', sizeof too_long - 1);
    MPI_Type_set_name(type, too_long);
    check_name(type, too_long + MPI_MAX_OBJECT_NAME);
    MPI_Type_free(&type);
}

static void test_addresses_and_old_forms(void)
{
    int array[4] = {0};
    MPI_Aint first;
    MPI_Aint last;
    MPI_Count lower;
    MPI_Count count;
    MPI_Status status = {0};

    MPI_Get_address(&array[0], &first);
    MPI_Get_address(&array[3], &last);
    CHECK_EQUAL(MPI_Aint_diff(first, last), -12);
    CHECK_EQUAL(MPI_Aint_add(first, 12), last);

    MPI_Type_get_extent_x(MPI_DOUBLE_INT, &lower, &count);
    CHECK(lower == 0 && count == 16);
    MPI_Type_get_true_extent_x(MPI_DOUBLE_INT, &lower, &count);
    CHECK(lower == 0 && count == 12);
    MPI_Status_set_elements_x(&status, MPI_DOUBLE_INT, 5000000001);
    MPI_Get_elements_x(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, 30000000008);
}

/* The data end at 475, and the last part's padding at 477. */
static void test_extent_covers_the_padding_of_parts(void)
{
    MPI_Datatype part;
    MPI_Datatype whole;
    MPI_Aint lower;
    MPI_Aint extent;

    MPI_Type_create_hvector(3, 4, 25, MPI_INT, &part);
    MPI_Type_create_hvector(2, 3, 273, part, &whole);
    MPI_Type_get_extent(whole, &lower, &extent);
    CHECK_EQUAL(extent, 480);
    MPI_Type_free(&whole);
    MPI_Type_free(&part);
}

int main(void)
{
    start_test();
    test_small_forms();
    test_large_forms();
    test_freed_part_comes_back();
    test_chosen_types();
    test_names();
    test_extent_covers_the_padding_of_parts();
    test_addresses_and_old_forms();
    MPI_Finalize();
}
