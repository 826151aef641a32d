#include "datatype/derived.h"

#include "attribute/attribute.h"
#include "datatype/signature.h"
#include "error/error.h"
#include "procedures.h"

#include <inttypes.h>
#include <stdlib.h>

struct derived {
    struct datatype type;
    struct program program;
    struct recipe recipe;
    struct storage storage;
    SLIST_ENTRY(derived) dying;
};

int check_each_at_least(int error, const char *name, struct numbers values, MPI_Count length,
                        MPI_Count minimum)
{
    for (MPI_Count i = 0; i < length; i++)
        if (number_at(values, i) < minimum)
            return fail(error, "%s[%" PRId64 "] is %" PRId64 ", but must be at least %" PRId64,
                        name, i, number_at(values, i), minimum);
    return MPI_SUCCESS;
}

static void shelve(struct recipe *recipe, const struct argument *argument)
{
    void *shelf = recipe->shelves[argument->shelf];
    size_t *length = &recipe->lengths[argument->shelf];

    for (MPI_Count i = 0; i < argument->length; i++)
        if (shelf_width(argument->shelf) == sizeof(int))
            ((int *)shelf)[(*length)++] = (int)number_at(argument->values, i);
        else
            ((MPI_Count *)shelf)[(*length)++] = number_at(argument->values, i);
}

/* Takes no references yet. */
static void write_recipe(struct recipe *recipe, struct storage *storage,
                         const struct construction *call)
{
    size_t sizes[SHELVES] = {0};

    for (size_t i = 0; i < LENGTH_OF(call->arguments); i++)
        sizes[call->arguments[i].shelf] +=
            (size_t)call->arguments[i].length * shelf_width(call->arguments[i].shelf);

    recipe->combiner = call->combiner;
    recipe->type_count = (size_t)call->type_count;
    recipe->types = storage_allocate(storage, recipe->type_count * sizeof *recipe->types);
    for (int shelf = 0; shelf < SHELVES; shelf++)
        recipe->shelves[shelf] = sizes[shelf] ? storage_allocate(storage, sizes[shelf]) : NULL;

    for (size_t i = 0; i < LENGTH_OF(call->arguments) && !storage->exhausted; i++)
        shelve(recipe, &call->arguments[i]);
}

static MPI_Count bytes_of_member(const struct construction *call, MPI_Count index)
{
    return number_at(call->blocklengths, index) * call->types[index]->size;
}

static void mix_members(struct datatype *type, struct storage *storage,
                        const struct construction *call)
{
    struct signature *mixed = storage_allocate(
        storage, sizeof *mixed + (size_t)call->type_count * sizeof(struct signature_part));
    bool is_first = true;

    if (!mixed)
        return;

    *mixed = (struct signature){0};
    for (MPI_Count i = 0; i < call->type_count; i++) {
        const struct datatype *member = call->types[i];

        if (bytes_of_member(call, i) == 0)
            continue;

        signature_append(mixed, (struct signature_part *)(mixed + 1), member->signature,
                         bytes_of_member(call, i));
        type->basic = is_first || type->basic == member->basic ? member->basic : NULL;
        is_first = false;
    }
    type->signature = mixed->part_count == 1 ? mixed->parts[0].signature : mixed;
}

static void find_signature(struct datatype *type, struct storage *storage,
                           const struct construction *call)
{
    if (type->size > 0 && call->type_count == 1) {
        type->basic = call->types[0]->basic;
        type->signature = call->types[0]->signature;
    } else if (type->size > 0 && call->type_count > 1) {
        mix_members(type, storage, call);
    }
}

static int complete(struct derived *derived, struct maker *maker, const struct shape *shape,
                    const struct construction *call)
{
    struct datatype *type = &derived->type;

    *type = (struct datatype){NEW_OBJECT(&datatype_class), .name = "", .program = &derived->program,
                              .recipe = &derived->recipe};
    shape_measure(maker, shape, type);
    if (maker->overflowed)
        return fail(MPI_ERR_VALUE_TOO_LARGE,
                    "the size or a bound of newtype would not fit in an MPI_Aint");

    write_recipe(&derived->recipe, &maker->storage, call);
    find_signature(type, &maker->storage, call);
    if (maker->storage.exhausted)
        return fail_no_memory();

    for (MPI_Count i = 0; i < call->type_count; i++)
        derived->recipe.types[i] = object_retain(call->types[i]);
    program_init(&derived->program, shape->loop, type->extent);
    derived->storage = maker->storage;
    return MPI_SUCCESS;
}

int datatype_derive(struct maker *maker, struct shape shape, const struct construction *call,
                    struct datatype **newtype)
{
    struct derived *derived = calloc(1, sizeof *derived);
    int code = derived ? complete(derived, maker, &shape, call) : fail_no_memory();

    if (code) {
        storage_free(&maker->storage);
        free(derived);
        return code;
    }

    *newtype = &derived->type;
    return MPI_SUCCESS;
}

static void dismantle(struct derived *derived)
{
    for (size_t i = 0; i < derived->recipe.type_count; i++)
        object_release(derived->recipe.types[i]);
    if (derived->type.owns_name)
        free((char *)derived->type.name);

    storage_free(&derived->storage);
    free(derived);
}

/* Types that die with this one are queued, since recursion could overflow the stack. */
void datatype_destroy(struct object *object)
{
    static SLIST_HEAD(, derived) queue;
    static bool busy;
    struct derived *derived = container_of(object, struct derived, type.object);

    SLIST_INSERT_HEAD(&queue, derived, dying);
    if (busy)
        return;

    busy = true;
    while ((derived = SLIST_FIRST(&queue))) {
        SLIST_REMOVE_HEAD(&queue, dying);
        dismantle(derived);
    }
    busy = false;
}

/* The program was compiled with the type, since types made from this one build on it. */
int mpi_type_commit(struct datatype *datatype)
{
    datatype->committed = true;
    return MPI_SUCCESS;
}

int mpi_type_dup(struct datatype *oldtype, struct datatype **newtype)
{
    struct construction call = {MPI_COMBINER_DUP, .types = &oldtype, .type_count = 1};
    int code = datatype_derive(&(struct maker){0}, shape_of(oldtype), &call, newtype);

    if (code)
        return code;

    (*newtype)->committed = oldtype->committed;
    code = attributes_copy(oldtype, *newtype);
    if (code)
        object_release(*newtype);
    return code;
}

int mpi_type_free(struct datatype *datatype)
{
    if (!datatype->recipe)
        return fail(MPI_ERR_TYPE, "datatype is %s, which is predefined and cannot be freed",
                    datatype->name);
    if (datatype->recipe->type_count == 0 && datatype->recipe->combiner != MPI_COMBINER_STRUCT)
        return fail(MPI_ERR_TYPE,
                    "datatype is a Fortran 90 type, which is predefined and cannot be freed");

    /* MPI_Type_get_contents may have given out the same handle again. */
    return datatype->object.published == 1 ? attributes_delete_all(datatype) : MPI_SUCCESS;
}
