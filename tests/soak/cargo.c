#include "soak.h"

static size_t place_of(const struct cargo *cargo, int index)
{
    return (size_t)index + (size_t)(index / cargo->block);
}

static size_t span_of(const struct cargo *cargo)
{
    return (place_of(cargo, cargo->count) + 1) * sizeof(int);
}

/* Whole blocks, and then the rest. */
static MPI_Datatype gapped_type(int count, int block)
{
    int whole = count / block;
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_INT};
    MPI_Datatype type;

    MPI_Type_vector(whole, block, block + 1, MPI_INT, &parts[0]);
    MPI_Type_create_struct(2, (int[]){1, count % block},
                           (MPI_Aint[]){0, (MPI_Aint)sizeof(int) * whole * (block + 1)}, parts,
                           &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&parts[0]);
    return type;
}

struct cargo new_cargo(uint64_t dice, int count)
{
    struct cargo cargo = {.count = count, .block = count + 1, .type_count = count, .type = MPI_INT};

    if (random_below(&dice, 3) == 0) {
        cargo.block = 1 + random_below(&dice, 1 << random_below(&dice, 8));
        cargo.type = gapped_type(count, cargo.block);
        cargo.type_count = 1;
    }

    cargo.is_from_mpi = random_below(&dice, 4) == 0;
    if (cargo.is_from_mpi)
        MPI_Alloc_mem((MPI_Aint)span_of(&cargo), MPI_INFO_NULL, &cargo.memory);
    else
        cargo.memory = allocate(span_of(&cargo));
    memset(cargo.memory, -1, span_of(&cargo));
    return cargo;
}

void fill_cargo(const struct cargo *cargo, int salt, int owner)
{
    for (int index = 0; index < cargo->count; index++)
        cargo->memory[place_of(cargo, index)] = value_of(salt, owner, index);
}

void check_cargo(const struct cargo *cargo, int salt, int owner)
{
    for (int index = 0; index < cargo->count; index++) {
        const int *element = &cargo->memory[place_of(cargo, index)];

        CHECK_EQUAL(*element, value_of(salt, owner, index));
        if ((index + 1) % cargo->block == 0 || index + 1 == cargo->count)
            CHECK_EQUAL(element[1], -1);
    }
}

void free_cargo(struct cargo *cargo)
{
    if (cargo->type != MPI_INT)
        MPI_Type_free(&cargo->type);
    if (cargo->is_from_mpi)
        MPI_Free_mem(cargo->memory);
    else
        free(cargo->memory);
}
