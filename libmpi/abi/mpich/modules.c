/* What MPICH's `mpi` module makes programs import, as gfortran names it. */
#include "abi/modules.h"

#define SIZEOF_PAIR(type, bytes)                                                                   \
    SIZEOF(type, bytes)                                                                            \
    ALIAS(sizeof_##type, of_##type, "__mpi_sizeofs_MOD_mpi_sizeof_" #type);                        \
    ALIAS(sizeof_##type, of_##type##_array, "__mpi_sizeofs_MOD_mpi_sizeof_" #type "v")

SIZEOF_PAIR(ch1, 1);
SIZEOF_PAIR(cx8, 8);
SIZEOF_PAIR(cx16, 16);
SIZEOF_PAIR(i1, 1);
SIZEOF_PAIR(i2, 2);
SIZEOF_PAIR(i4, 4);
SIZEOF_PAIR(i8, 8);
SIZEOF_PAIR(l4, 4);
SIZEOF_PAIR(r4, 4);
SIZEOF_PAIR(r8, 8);

/* The names of MPICH 4.0. */
SIZEOF_PAIR(ch, 1);
SIZEOF_PAIR(cx, 8);
SIZEOF_PAIR(d, 8);
SIZEOF_PAIR(i, 4);
SIZEOF_PAIR(l, 4);
SIZEOF_PAIR(r, 4);

ALL_COMPARISONS("__mpi_constants_MOD_", "eq", "neq");
