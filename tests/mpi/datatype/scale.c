/* A datatype costs what its description does, however much it describes, and gives all of it back.
 *
 * ranks: 1
 */
#include "footprint.h"

static long peak_kilobytes(void)
{
    return kilobytes_in("/proc/self/status", "VmHWM:");
}

static void replace(MPI_Datatype *type, MPI_Datatype by)
{
    MPI_Type_free(type);
    *type = by;
}

static MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second, int count, MPI_Aint place)
{
    MPI_Datatype pair;

    MPI_Type_create_struct(2, (int[]){1, count}, (MPI_Aint[]){0, place},
                           (MPI_Datatype[]){first, second}, &pair);
    return pair;
}

static void check_size_and_free(MPI_Datatype type, MPI_Count expected)
{
    MPI_Count bytes;
    int small;

    MPI_Type_commit(&type);
    MPI_Type_size_c(type, &bytes);
    MPI_Type_size(type, &small);
    CHECK_EQUAL(bytes, expected);
    CHECK_EQUAL(small, MPI_UNDEFINED);
    MPI_Type_free(&type);
}

static void test_huge_arrays(void)
{
    const MPI_Count side = (MPI_Count)1 << 28;
    MPI_Datatype type;

    MPI_Type_vector_c(side * side, 1, 3, MPI_INT, &type);
    check_size_and_free(type, side * side * 4);

    MPI_Type_create_darray_c(4, 3, 2, (MPI_Count[]){side, side},
                             (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC}, (int[]){1, 2},
                             (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &type);
    check_size_and_free(type, side * side);
}

/* Each level uses the one below three times, in a way that no loop describes. */
static void test_shared_parts(void)
{
    MPI_Datatype type = pair_of(MPI_CHAR, MPI_SHORT, 1, 2);
    MPI_Count copies = 1;
    MPI_Count elements;
    MPI_Status status = {0};

    for (int level = 0; level < 36; level++, copies *= 3)
        replace(&type, pair_of(type, type, 2, 2));

    MPI_Status_set_elements_c(&status, MPI_BYTE, 3 * copies - 2);
    MPI_Get_elements_c(&status, type, &elements);
    CHECK_EQUAL(elements, 2 * copies - 1);
    check_size_and_free(type, 3 * copies);
}

/* Each level adds a block of 1 or 31 bytes after a gap, which neither merges nor fits a table. */
static void test_deep_nesting(void)
{
    const int depth = 100000;
    unsigned char *memory = allocate((size_t)depth * 32);
    unsigned char *packed = allocate((size_t)depth * 32);
    MPI_Datatype type = pair_of(MPI_BYTE, MPI_BYTE, 0, 0);
    int position = 0;

    for (int level = 1; level < depth; level++)
        replace(&type, pair_of(type, MPI_BYTE, level % 2 ? 31 : 1, level * 32));
    MPI_Type_commit(&type);

    fill_pattern(memory, (size_t)depth * 32, 1);
    MPI_Pack(memory, 1, type, packed, depth * 32, &position, MPI_COMM_SELF);
    CHECK_EQUAL(position, depth * 16);
    for (int i = 0; i < position; i++)
        CHECK_EQUAL(packed[i], memory[i / 32 * 64 + (i % 32 ? i % 32 + 31 : 0)]);

    MPI_Type_free(&type);
    free(memory);
    free(packed);
}

static void test_far_apart_blocks(void)
{
    static int far[16];
    int near[16] = {0};
    int packed[16];
    MPI_Aint places[16];
    MPI_Datatype type;
    int position = 0;

    for (int i = 0; i < 16; i++) {
        int *place = i % 3 ? &near[i] : &far[i];

        *place = i;
        MPI_Get_address(place, &places[i]);
    }

    MPI_Type_create_hindexed_block(16, 1, places, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Pack(MPI_BOTTOM, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF);
    for (int i = 0; i < 16; i++)
        CHECK_EQUAL(packed[i], i);
    MPI_Type_free(&type);
}

static void make_and_free(void)
{
    MPI_Datatype type = pair_of(MPI_CHAR, MPI_DOUBLE, 3, 8);
    MPI_Datatype other;
    int key;

    MPI_Type_create_indexed_block(9, 1, (int[]){0, 2, 5, 7, 9, 12, 14, 17, 20}, type, &other);
    replace(&type, other);
    MPI_Type_set_name(type, "particles");
    MPI_Type_commit(&type);

    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPI_Type_set_attr(type, key, NULL);
    MPI_Type_free_keyval(&key);
    MPI_Type_dup(type, &other);

    MPI_Type_free(&type);
    MPI_Type_free(&other);
    MPI_Type_create_f90_real(6, 30, &other);
}

int main(void)
{
    start_test();
    check_stays_flat(make_and_free, 20000);

    long before = peak_kilobytes();
    test_huge_arrays();
    test_shared_parts();
    CHECK(is_sanitized() || peak_kilobytes() - before < 1024);

    test_deep_nesting();
    test_far_apart_blocks();
    MPI_Finalize();
}
