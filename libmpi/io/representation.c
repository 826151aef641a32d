#include "io/representation.h"

#include "api/checks.h"
#include "datatype/external.h"
#include "datatype/rescale.h"
#include "datatype/signature.h"
#include "engine/lock.h"
#include "io/file.h"
#include "procedures.h"

#include <stdlib.h>

struct representation {
    char name[MPI_MAX_DATAREP_STRING];

    /* Of a registered one. The arrays are indexed by whether an access writes. */
    MPI_Datarep_extent_function *extent_of;
    MPI_Datarep_conversion_function *convert[2];
    MPI_Datarep_conversion_function_c *convert_large[2];
    void *state;
    SLIST_ENTRY(representation) entry;
};

const struct representation native_representation = {.name = "native"};
static const struct representation internal = {.name = "internal"};
static const struct representation external = {.name = "external32"};
static SLIST_HEAD(, representation) registered;

const struct representation *representation_named(const char *name)
{
    const struct representation *standard[] = {&native_representation, &internal, &external};
    const struct representation *each;

    for (size_t i = 0; i < LENGTH_OF(standard); i++)
        if (strcmp(standard[i]->name, name) == 0)
            return standard[i];

    SLIST_FOREACH (each, &registered, entry)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

const char *representation_name(const struct representation *representation)
{
    return representation->name;
}

static int stored_size(const void *context, struct datatype *basic, MPI_Aint *size)
{
    const struct representation *representation = context;
    MPI_Datatype handle = object_handle(basic);

    if (representation == &external) {
        *size = external_size(basic, basic->size);
        return MPI_SUCCESS;
    }

    *size = 0;
    unlock();
    int code = representation->extent_of(handle, size, representation->state);
    lock();

    if (code || *size < 1)
        return fail(MPI_ERR_CONVERSION, "the extent function of \"%s\" gave no extent for %s",
                    representation->name, basic->name);
    return MPI_SUCCESS;
}

int representation_of_type(const struct representation *representation, struct datatype *type,
                           struct datatype **stored)
{
    if (representation != &native_representation && representation != &internal)
        return datatype_rescale(type, stored_size, representation, stored);

    *stored = object_retain(type);
    return MPI_SUCCESS;
}

static bool convert_ourselves(const struct representation *representation, bool writes,
                              const struct elements *memory, MPI_Count first, MPI_Count end,
                              char *stored, size_t size)
{
    const struct signature *signature = memory->type->signature;
    size_t offset = (size_t)signature_convert(signature, first, IN_ELEMENTS, IN_BYTES);
    struct data data = data_of(memory->buffer, memory->count, memory->type);

    data.size = (size_t)signature_convert(signature, end, IN_ELEMENTS, IN_BYTES);
    if (representation == &external && writes)
        external_pack(&data, memory->type, offset, stored);
    else if (representation == &external)
        external_unpack(&data, memory->type, offset, stored);
    else if (size != data.size - offset)
        return false;
    else if (writes)
        data_pack(&data, offset, stored, size);
    else
        data_unpack(&data, offset, stored, size);
    return true;
}

bool representation_convert(const struct representation *representation, bool writes,
                            const struct elements *memory, MPI_Count first, MPI_Count end,
                            char *stored, size_t size)
{
    void *buffer = (void *)memory->buffer;

    if (representation->convert[writes])
        return representation->convert[writes](buffer, object_handle(memory->type),
                                               (int)(end - first), stored, first,
                                               representation->state) == MPI_SUCCESS;
    if (representation->convert_large[writes])
        return representation->convert_large[writes](buffer, object_handle(memory->type),
                                                     end - first, stored, first,
                                                     representation->state) == MPI_SUCCESS;
    return convert_ourselves(representation, writes, memory, first, end, stored, size);
}

static int enrol(const char *name, struct representation representation)
{
    if (!name || !representation.extent_of)
        return check_pointer(name ? "dtype_file_extent_fn" : "datarep", NULL);
    if (strlen(name) >= sizeof representation.name)
        return fail(MPI_ERR_ARG, "datarep is longer than MPI_MAX_DATAREP_STRING allows");
    if (representation_named(name))
        return fail(MPI_ERR_DUP_DATAREP, "there is a representation \"%s\" already", name);

    struct representation *kept = malloc(sizeof *kept);
    if (!kept)
        return fail_no_memory();

    *kept = representation;
    memcpy(kept->name, name, strlen(name) + 1);
    SLIST_INSERT_HEAD(&registered, kept, entry);
    return MPI_SUCCESS;
}

int mpi_register_datarep(const char *datarep, MPI_Datarep_conversion_function *read_conversion_fn,
                         MPI_Datarep_conversion_function *write_conversion_fn,
                         MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    struct representation representation = {
        .extent_of = dtype_file_extent_fn,
        .convert = {read_conversion_fn, write_conversion_fn},
        .state = extra_state,
    };

    return blame_null_file(enrol(datarep, representation));
}

int mpi_register_datarep_c(const char *datarep,
                           MPI_Datarep_conversion_function_c *read_conversion_fn,
                           MPI_Datarep_conversion_function_c *write_conversion_fn,
                           MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    struct representation representation = {
        .extent_of = dtype_file_extent_fn,
        .convert_large = {read_conversion_fn, write_conversion_fn},
        .state = extra_state,
    };

    return blame_null_file(enrol(datarep, representation));
}
