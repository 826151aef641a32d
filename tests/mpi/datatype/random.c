/* Random nested datatypes behave as their type maps say. Arguments give the number of types and the
 * first seed.
 *
 * ranks: 1 2
 */
#include "model.h"

#define WIDEST_SPAN (1 << 19)

/* Elements of a type in memory, and for each packed byte the index in memory that it comes from. */
struct array {
    MPI_Datatype type;
    int count;
    int size;
    int *sources;
    size_t span;
    MPI_Aint lower;
    unsigned char *memory;
    unsigned char *packed;
};

static void *base_of(const struct array *array, const unsigned char *memory)
{
    return (void *)((uintptr_t)memory - (uintptr_t)array->lower);
}

static int size_of(const struct model *model)
{
    int bytes = 0;

    for (int i = 0; i < model->length; i++)
        bytes += model->entries[i].size;
    return bytes;
}

static void check_bounds(const struct model *model)
{
    MPI_Aint lower;
    MPI_Aint upper;
    MPI_Aint bound;
    MPI_Aint extent;
    int bytes;

    MPI_Type_size(model->type, &bytes);
    CHECK_EQUAL(bytes, size_of(model));

    MPI_Type_get_extent(model->type, &bound, &extent);
    CHECK_EQUAL(bound, model->lower);
    CHECK_EQUAL(extent, extent_of(model));

    data_bounds(model, &lower, &upper);
    MPI_Type_get_true_extent(model->type, &bound, &extent);
    CHECK_EQUAL(bound, lower);
    CHECK_EQUAL(extent, upper - lower);
}

static void check_elements(const struct model *model)
{
    int elements = between(0, 3 * model->length);
    int bytes = 0;
    int count;
    MPI_Status status = {0};

    for (int i = 0; i < elements; i++)
        bytes += model->entries[i % model->length].size;

    MPI_Status_set_elements(&status, model->type, elements);
    MPI_Get_count(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, bytes);
    MPI_Get_elements(&status, model->type, &count);
    CHECK_EQUAL(count, elements);

    MPI_Status_set_elements(&status, MPI_BYTE, bytes + 1);
    MPI_Get_elements(&status, model->type, &count);
    bool ends_one = model->length > 0 && model->entries[elements % model->length].size == 1;
    CHECK_EQUAL(count, ends_one ? elements + 1 : MPI_UNDEFINED);
}

/* The memory is exactly as large as the data need, so that a checker sees any stray access. */
static bool lay_out(struct array *array, const struct model *model, int count)
{
    MPI_Aint last = (count - 1) * extent_of(model);
    MPI_Aint upper;

    *array = (struct array){model->type, count, .size = count * size_of(model)};
    data_bounds(model, &array->lower, &upper);
    array->lower += MIN(last, 0);
    array->span = (size_t)(upper + MAX(last, 0) - array->lower);
    if (array->span > WIDEST_SPAN || array->size > WIDEST_SPAN)
        return false;

    array->memory = allocate(MAX(array->span, 1) - 1);
    array->packed = allocate((size_t)array->size);
    array->sources = allocate((size_t)array->size * sizeof(int));
    fill_pattern(array->memory, array->span, seed);

    int *source = array->sources;
    for (int element = 0; element < count; element++)
        for (int i = 0; i < model->length; i++)
            for (int byte = 0; byte < model->entries[i].size; byte++)
                *source++ =
                    element * extent_of(model) + model->entries[i].place + byte - array->lower;
    for (int i = 0; i < array->size; i++)
        array->packed[i] = array->memory[array->sources[i]];
    return true;
}

static unsigned char *blank(const struct array *array)
{
    return allocate(MAX(array->span, 1) - 1);
}

/* Frees the memory, in which the first `bytes` packed bytes and no others must have arrived. */
static void check_arrival(const struct array *array, unsigned char *memory, int bytes)
{
    unsigned char *expected = blank(array);

    for (int i = 0; i < bytes; i++)
        expected[array->sources[i]] = array->packed[i];
    CHECK(memcmp(memory, expected, array->span) == 0);
    free(expected);
    free(memory);
}

static void check_packing(const struct array *array)
{
    unsigned char *packed = allocate((size_t)array->size);
    unsigned char *memory = blank(array);
    int position = 1;

    MPI_Pack(base_of(array, array->memory), array->count, array->type, packed, array->size + 1,
             &position, MPI_COMM_SELF);
    CHECK_EQUAL(position, array->size + 1);
    CHECK(packed[0] == 0 && memcmp(packed + 1, array->packed, (size_t)array->size) == 0);

    position = 1;
    MPI_Unpack(packed, array->size + 1, &position, base_of(array, memory), array->count,
               array->type, MPI_COMM_SELF);
    CHECK_EQUAL(position, array->size + 1);
    check_arrival(array, memory, array->size);
    free(packed);
}

/* The model's basic types keep their sizes in external32. */
static void check_external(const struct array *array, const struct model *model)
{
    unsigned char *packed = allocate((size_t)array->size);
    unsigned char *memory = blank(array);
    MPI_Aint position = 0;

    MPI_Pack_external("external32", base_of(array, array->memory), array->count, array->type,
                      packed, array->size, &position);
    CHECK_EQUAL(position, array->size);

    for (int i = 0, start = 0; start < array->size; i = (i + 1) % model->length) {
        int end = start + model->entries[i].size;

        for (int byte = start; byte < end; byte++)
            CHECK_EQUAL(
                packed[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? byte : start + end - 1 - byte],
                array->packed[byte]);
        start = end;
    }

    position = 0;
    MPI_Unpack_external("external32", packed, array->size, &position, base_of(array, memory),
                        array->count, array->type);
    check_arrival(array, memory, array->size);
    free(packed);
}

/* It returns its errors. */
static MPI_Comm lenient;

/* Every rank has the same array, so each knows what its neighbour sends. */
static void check_messages(const struct array *array)
{
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
    int cut = between(0, array->size);
    unsigned char *memory = blank(array);
    MPI_Status status;
    int elements;

    MPI_Sendrecv(base_of(array, array->memory), array->count, array->type, next, 0,
                 base_of(array, memory), array->count, array->type, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check_arrival(array, memory, array->size);

    /* A message that ends inside an element may be an error, but its bytes arrive all the same. */
    memory = blank(array);
    int code = MPI_Sendrecv(array->packed, cut, MPI_PACKED, next, 0, base_of(array, memory),
                            array->count, array->type, previous, 0, lenient, &status);
    MPI_Get_elements(&status, array->type, &elements);
    CHECK(code == MPI_SUCCESS || (code == MPI_ERR_TYPE && elements == MPI_UNDEFINED));
    check_arrival(array, memory, cut);
}

/* Partitions are unpacked one by one, so they start the cursor at any byte that we like. */
static void check_pieces(const struct array *array)
{
    int pieces = between(2, 24);
    unsigned char *memory = blank(array);
    MPI_Request requests[2];

    while (array->size % pieces)
        pieces--;

    MPI_Precv_init(base_of(array, memory), 1, array->count, array->type, 0, 0, MPI_COMM_SELF,
                   MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(array->packed, pieces, array->size / pieces, MPI_PACKED, 0, 0, MPI_COMM_SELF,
                   MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    while (pieces-- > 0)
        MPI_Pready(pieces, requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    check_arrival(array, memory, array->size);
}

static void check_copy(const struct array *array)
{
    unsigned char *memory = blank(array);

    MPI_Allgather(base_of(array, array->memory), array->count, array->type, base_of(array, memory),
                  array->count, array->type, MPI_COMM_SELF);
    check_arrival(array, memory, array->size);
}

static bool check_moves(const struct model *model)
{
    struct array array;

    if (!lay_out(&array, model, between(0, 2) == 0 ? 1 : between(2, between(0, 3) ? 6 : 300)))
        return false;

    check_packing(&array);
    check_external(&array, model);
    check_messages(&array);
    check_pieces(&array);
    check_copy(&array);

    free(array.memory);
    free(array.packed);
    free(array.sources);
    return true;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 2000;
    int first = argc > 2 ? atoi(argv[2]) : 0;
    int moved = 0;

    start_test();
    MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);

    for (int round = first; round < first + rounds; round++) {
        seed = (uint64_t)round;

        struct model *model = random_model(between(0, 5));
        check_bounds(model);
        check_elements(model);

        MPI_Type_commit(&model->type);
        moved += check_moves(model);
        free_model(model);
    }

    CHECK(moved >= rounds * 3 / 4);
    MPI_Comm_free(&lenient);
    MPI_Finalize();
}
