/* external32: big-endian numbers of fixed sizes, without padding. */
#ifndef KEEL_DATATYPE_EXTERNAL_H
#define KEEL_DATATYPE_EXTERNAL_H

#include "datatype/datatype.h"

/* What `size` packed bytes of whole elements become. */
MPI_Count external_size(const struct datatype *type, MPI_Count size);

/* The data consist of `type`. An integer that is too large keeps its low bytes. */
void external_pack(const struct data *data, const struct datatype *type, void *to);
void external_unpack(const struct data *data, const struct datatype *type, const void *from);

#endif
