/* Decoding a datatype into the call that made it. */
#include "api/checks.h"
#include "datatype/derived.h"
#include "procedures.h"

#include <limits.h>

static const struct recipe *recipe_of(const struct datatype *type)
{
    static const struct recipe named = {.combiner = MPI_COMBINER_NAMED};

    return type->recipe ? type->recipe : &named;
}

static int check_small(const struct recipe *recipe)
{
    if (recipe->lengths[LARGE_COUNTS] > 0 || recipe->lengths[INTEGERS] > INT_MAX)
        return fail(MPI_ERR_TYPE, "datatype was made with large counts; call the _c form");
    return MPI_SUCCESS;
}

int mpi_type_get_envelope_c(struct datatype *datatype, MPI_Count *num_integers,
                            MPI_Count *num_addresses, MPI_Count *num_large_counts,
                            MPI_Count *num_datatypes, int *combiner)
{
    const struct recipe *recipe = recipe_of(datatype);

    *num_integers = (MPI_Count)recipe->lengths[INTEGERS];
    *num_addresses = (MPI_Count)recipe->lengths[ADDRESSES];
    *num_large_counts = (MPI_Count)recipe->lengths[LARGE_COUNTS];
    *num_datatypes = (MPI_Count)recipe->type_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

int mpi_type_get_envelope(struct datatype *datatype, int *num_integers, int *num_addresses,
                          int *num_datatypes, int *combiner)
{
    const struct recipe *recipe = recipe_of(datatype);

    *num_integers = (int)recipe->lengths[INTEGERS];
    *num_addresses = (int)recipe->lengths[ADDRESSES];
    *num_datatypes = (int)recipe->type_count;
    *combiner = recipe->combiner;
    return check_small(recipe);
}

static int check_room(const char *what, const void *array, MPI_Count room, size_t needed)
{
    if ((size_t)room < needed)
        return fail(MPI_ERR_ARG, "max_%s is %" PRId64 ", but the datatype has %zu", what, room,
                    needed);
    if (needed > 0 && !array)
        return fail(MPI_ERR_ARG, "array_of_%s is NULL", what);
    return MPI_SUCCESS;
}

static int hand_out_numbers(const char *what, void *array, MPI_Count room,
                            const struct recipe *recipe, enum shelf shelf)
{
    int code = check_room(what, array, room, recipe->lengths[shelf]);

    if (!code)
        keel_copy(array, recipe->shelves[shelf], recipe->lengths[shelf] * shelf_width(shelf));
    return code;
}

static int hand_out_types(MPI_Datatype handles[], MPI_Count room, const struct recipe *recipe)
{
    int code = check_room("datatypes", handles, room, recipe->type_count);

    for (size_t i = 0; i < recipe->type_count && !code; i++) {
        code = store_handle(&datatype_class, object_retain(recipe->types[i]), &handles[i]);
        for (size_t given = 0; code && given < i; given++)
            object_withdraw(recipe->types[given]);
    }
    return code;
}

int mpi_type_get_contents_c(struct datatype *datatype, MPI_Count max_integers,
                            MPI_Count max_addresses, MPI_Count max_large_counts,
                            MPI_Count max_datatypes, int array_of_integers[],
                            MPI_Aint array_of_addresses[], MPI_Count array_of_large_counts[],
                            MPI_Datatype array_of_datatypes[])
{
    const struct recipe *recipe = datatype->recipe;

    if (!recipe)
        return fail(MPI_ERR_TYPE, "datatype is %s, which is predefined and has no contents",
                    datatype->name);

    int code = hand_out_numbers("integers", array_of_integers, max_integers, recipe, INTEGERS);
    if (!code)
        code = hand_out_numbers("addresses", array_of_addresses, max_addresses, recipe, ADDRESSES);
    if (!code)
        code = hand_out_numbers("large_counts", array_of_large_counts, max_large_counts, recipe,
                                LARGE_COUNTS);
    return code ? code : hand_out_types(array_of_datatypes, max_datatypes, recipe);
}

int mpi_type_get_contents(struct datatype *datatype, int max_integers, int max_addresses,
                          int max_datatypes, int array_of_integers[], MPI_Aint array_of_addresses[],
                          MPI_Datatype array_of_datatypes[])
{
    int code = check_small(recipe_of(datatype));

    if (code)
        return code;
    return mpi_type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes,
                                   array_of_integers, array_of_addresses, NULL, array_of_datatypes);
}
