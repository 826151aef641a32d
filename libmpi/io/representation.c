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

    /* Of a registered one. The array is indexed by whether an access writes. */
    const struct adapters *adapters;
    struct user_callback extent_of;
    struct user_callback convert[2];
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
    int code = representation->adapters->stored_extent(representation->extent_of,
                                                       (native_handle)handle, size);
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
    if (representation->convert[writes].function)
        return representation->adapters->convert(representation->convert[writes],
                                                 (void *)memory->buffer,
                                                 (native_handle)object_handle(memory->type),
                                                 end - first, stored, first) == MPI_SUCCESS;
    return convert_ourselves(representation, writes, memory, first, end, stored, size);
}

void representation_adapt(const char *name, const struct adapters *adapters)
{
    ((struct representation *)representation_named(name))->adapters = adapters;
}

static int enrol(const char *name, any_function *read, any_function *write, bool is_large,
                 MPI_Datarep_extent_function *extent_of, void *state)
{
    struct representation representation = {
        .adapters = &c_adapters,
        .extent_of = {(any_function *)extent_of, state, false},
        .convert = {{read, state, is_large}, {write, state, is_large}},
    };

    if (!name || !extent_of)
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
    return blame_null_file(enrol(datarep, (any_function *)read_conversion_fn,
                                 (any_function *)write_conversion_fn, false, dtype_file_extent_fn,
                                 extra_state));
}

int mpi_register_datarep_c(const char *datarep,
                           MPI_Datarep_conversion_function_c *read_conversion_fn,
                           MPI_Datarep_conversion_function_c *write_conversion_fn,
                           MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    return blame_null_file(enrol(datarep, (any_function *)read_conversion_fn,
                                 (any_function *)write_conversion_fn, true, dtype_file_extent_fn,
                                 extra_state));
}
