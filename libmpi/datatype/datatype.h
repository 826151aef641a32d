/* Datatypes, and data in memory that a datatype describes. The caller holds the lock. */
#ifndef KEEL_DATATYPE_DATATYPE_H
#define KEEL_DATATYPE_DATATYPE_H

#include "base/object.h"

#include <mpi.h>

#include <keel/bytes.h>

struct datatype {
    struct object object;

    MPI_Count size;
    MPI_Aint lower_bound;
    MPI_Aint extent;
    MPI_Aint true_lower_bound;
    MPI_Aint true_extent;
    bool committed;
    bool contiguous;  /* any number of elements is one run of bytes, from the true lower bound */
    bool has_markers; /* the bounds were set by a resize, here or in a part, and not by the data */
    bool owns_name;
    int alignment;

    /* The one predefined type of which it is made, or NULL if there are several or none. */
    struct datatype *basic;
    const char *name;

    const struct program *program;     /* where the bytes lie; NULL in a basic type */
    const struct signature *signature; /* what they mean; NULL if there are none */
    const struct recipe *recipe;       /* how the type was made; NULL in a named type */
};

extern struct object_class datatype_class;

/* MPI-1's markers of a struct's bounds. mpi.h lacks them, but the other bindings have them. */
#define LOWER_MARKER ((MPI_Datatype)516)
#define UPPER_MARKER ((MPI_Datatype)517)

/* The object of a predefined handle. */
static inline struct datatype *datatype_of(MPI_Datatype handle)
{
    return object_find(&datatype_class, handle);
}

/* Some elements in memory, seen as the `size` bytes that packing them would give. */
struct data {
    char *base;
    size_t size;
    struct datatype *type; /* NULL if the bytes simply lie at `base`; not a reference */
};

static inline struct data data_of_bytes(const void *bytes, size_t size)
{
    return (struct data){(char *)bytes, size, NULL};
}

/* The type is committed, and the size does not overflow. */
static inline struct data data_of(const void *buffer, MPI_Count count, struct datatype *type)
{
    size_t size = (size_t)count * (size_t)type->size;

    /* Integer arithmetic, since the buffer may be MPI_BOTTOM. */
    if (likely(type->contiguous))
        return data_of_bytes((char *)((uintptr_t)buffer + (uintptr_t)type->true_lower_bound), size);
    return (struct data){(char *)buffer, size, type};
}

/* Move the packed bytes from `offset` to `offset + size` of an array of the type at `base`. The
 * range may begin and end anywhere, and finding its start is cheap. */
OUT_OF_LINE void datatype_pack(const struct datatype *type, const char *base, size_t offset,
                               void *to, size_t size);
OUT_OF_LINE void datatype_unpack(const struct datatype *type, char *base, size_t offset,
                                 const void *from, size_t size);

/* Copies as many bytes as both hold. They do not overlap. */
void data_copy(const struct data *to, const struct data *from);

static inline void data_pack(const struct data *data, size_t offset, void *to, size_t size)
{
    if (unlikely(data->type))
        datatype_pack(data->type, data->base, offset, to, size);
    else
        keel_copy(to, data->base + offset, size);
}

static inline void data_unpack(const struct data *data, size_t offset, const void *from,
                               size_t size)
{
    if (unlikely(data->type))
        datatype_unpack(data->type, data->base, offset, from, size);
    else
        keel_copy(data->base + offset, from, size);
}

#endif
