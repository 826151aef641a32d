/* Reductions on awkward datatypes, and buffers that are given by their addresses.
 *
 * ranks: 1 2 5
 * settings: collective=p2p
 */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define WORDS 40000

static long in[WORDS];
static long out[WORDS];

/* The type under test has `length` words an element. Word j of element i is at
 * shift + i * stride + j * step. */
static struct shape {
    int shift, stride, step, length;
} shape;

static long *word_of(void *buffer, int element, int index)
{
    return (long *)buffer + shape.shift + element * shape.stride + index * shape.step;
}

static void subtract(void *left, void *right, int *count, MPI_Datatype *type)
{
    int bytes;

    MPI_Type_size(*type, &bytes);
    CHECK_EQUAL(bytes, shape.length * sizeof(long));

    for (int i = 0; i < *count; i++)
        for (int j = 0; j < shape.length; j++)
            *word_of(right, i, j) = *word_of(left, i, j) - *word_of(right, i, j);
}

static MPI_Datatype type_of_shape(void)
{
    MPI_Aint shift = shape.shift * (MPI_Aint)sizeof(long);
    MPI_Datatype vector, shifted, type;

    MPI_Type_vector(shape.length, 1, shape.step, MPI_LONG, &vector);
    MPI_Type_create_hindexed_block(1, 1, &shift, vector, &shifted);
    MPI_Type_create_resized(shifted, shift, shape.stride * (MPI_Aint)sizeof(long), &type);
    MPI_Type_commit(&type);

    MPI_Type_free(&vector);
    MPI_Type_free(&shifted);
    return type;
}

/* Checks that each word of the type is its index times `factor`, and that no other was written. */
static void expect(int count, long factor)
{
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < shape.length; j++) {
            long *word = word_of(out + WORDS / 2, i, j);

            CHECK_EQUAL(*word, (word - out) * factor);
            *word = 0;
        }
    }
    for (int i = 0; i < WORDS; i++)
        CHECK_EQUAL(out[i], 0);
}

static void test_shape(struct shape tested, int count)
{
    /* Of 1, 2, 3, ..., along the combining tree. */
    const long differences[] = {[1] = 1, [2] = 1 - 2, [5] = ((1 - 2) - (3 - 4)) - 5};
    MPI_Op op;
    int commutes;

    shape = tested;
    for (int i = 0; i < WORDS; i++)
        in[i] = (long)i * (rank + 1);

    MPI_Datatype type = type_of_shape();

    MPI_Op_create(subtract, false, &op);
    MPI_Op_commutative(op, &commutes);
    CHECK(!commutes);

    MPI_Allreduce(in + WORDS / 2, out + WORDS / 2, count, type, op, WORLD);
    expect(count, differences[size]);
    MPI_Allreduce(in + WORDS / 2, out + WORDS / 2, count, type, MPI_SUM, WORLD);
    expect(count, size * (size + 1) / 2);

    MPI_Reduce_local(in + WORDS / 2, out + WORDS / 2, count, type, op);
    MPI_Reduce_local(in + WORDS / 2, out + WORDS / 2, count, type, MPI_SUM);
    expect(count, 2 * (rank + 1L));

    MPI_Op_free(&op);
    MPI_Type_free(&type);
}

static MPI_Datatype type_at(const long *word)
{
    MPI_Datatype type;
    MPI_Aint address;

    MPI_Get_address(word, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_LONG, &type);
    MPI_Type_commit(&type);
    return type;
}

static void test_bottom(void)
{
    MPI_Datatype from = type_at(in);
    MPI_Datatype to = type_at(out);

    in[0] = rank + 1;
    MPI_Allgather(MPI_BOTTOM, 1, from, MPI_BOTTOM, 1, to, WORLD);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(out[i], i + 1);

    MPI_Scan(MPI_IN_PLACE, MPI_BOTTOM, 1, from, MPI_SUM, WORLD);
    CHECK_EQUAL(in[0], (rank + 1) * (rank + 2) / 2);

    MPI_Type_free(&from);
    MPI_Type_free(&to);
}

static void test_mixed_type_is_refused(void)
{
    MPI_Datatype mixed;

    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_LONG, MPI_DOUBLE}, &mixed);
    MPI_Type_commit(&mixed);
    CHECK_FAILS(MPI_Allreduce(in, out, 1, mixed, MPI_SUM, WORLD), MPI_ERR_OP,
                "several basic types");
    MPI_Type_free(&mixed);
}

int main(void)
{
    start_test();

    test_shape((struct shape){.shift = 0, .stride = 3, .step = 1, .length = 3}, 5000);
    test_shape((struct shape){.shift = -7, .stride = 3, .step = 1, .length = 3}, 5000);
    test_shape((struct shape){.shift = 5, .stride = 7, .step = 2, .length = 3}, 2500);
    test_shape((struct shape){.shift = 1, .stride = -4, .step = -1, .length = 2}, 2500);
    test_shape((struct shape){.shift = 0, .stride = 1, .step = 3000, .length = 4}, 3000);
    test_shape((struct shape){.shift = 0, .stride = 500, .step = 1, .length = 500}, 30);
    test_shape((struct shape){.shift = 0, .stride = 6001, .step = 2, .length = 3000}, 3);
    test_bottom();

    return_errors();
    test_mixed_type_is_refused();

    MPI_Finalize();
}
