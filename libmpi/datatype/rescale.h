/* A datatype as it would be if its basic elements had other sizes, as they may in a file. */
#ifndef KEEL_DATATYPE_RESCALE_H
#define KEEL_DATATYPE_RESCALE_H

#include "datatype/datatype.h"

/* Gives a positive size for a predefined type, or an error code. It may release the lock. */
typedef int sizer(const void *context, struct datatype *basic, MPI_Aint *size);

/* Makes a type with one reference. Distances that were given in extents follow the new sizes, those
 * given in bytes stay, and nothing is padded. Its signature has the same elements. */
int datatype_rescale(struct datatype *type, sizer *size_of, const void *context,
                     struct datatype **rescaled);

#endif
