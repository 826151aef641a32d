/* external32: big-endian numbers of fixed sizes, without padding. */
#ifndef KEEL_DATATYPE_EXTERNAL_H
#define KEEL_DATATYPE_EXTERNAL_H

#include "datatype/datatype.h"

/* What `size` packed bytes of whole elements become. */
MPI_Count external_size(const struct datatype *type, MPI_Count size);

/* Convert the data, which consist of `type`, from the basic element at `offset` in their packed
 * bytes to their end. An integer that is too large keeps its low bytes. */
void external_pack(const struct data *data, const struct datatype *type, size_t offset, void *to);
void external_unpack(const struct data *data, const struct datatype *type, size_t offset,
                     const void *from);

#endif
