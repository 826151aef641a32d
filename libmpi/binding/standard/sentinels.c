/* Fortran's common blocks. They are in the C library, since C names MPI_F_STATUS_IGNORE. */
#include "abi.h"

COMMON_BLOCK MPI_Fint keel_sentinels_[22];
COMMON_BLOCK char keel_no_arguments_[2];
