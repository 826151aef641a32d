/* Memory that the library allocates for the user. */
#ifndef KEEL_ENVIRONMENT_MEMORY_H
#define KEEL_ENVIRONMENT_MEMORY_H

#include "info/info.h"

/* In a segment if it has at least `shareable_from` bytes and one can be had, and aligned as the
 * hints ask. */
int memory_allocate(MPI_Aint size, MPI_Aint shareable_from, const struct info *hints,
                    void **memory);
void memory_free(void *memory);

#endif
