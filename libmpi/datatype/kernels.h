/* The inner loops of packing. They touch no byte that the loop does not describe. */
#ifndef KEEL_DATATYPE_KERNELS_H
#define KEEL_DATATYPE_KERNELS_H

#include "datatype/program.h"

/* Move `count` whole turns of a flat loop, from turn `first` on. `start` is the loop's address. */
void pack_turns(const struct loop *loop, uintptr_t start, size_t first, size_t count, char *packed);
void unpack_turns(const struct loop *loop, uintptr_t start, size_t first, size_t count,
                  char *packed);

#endif
