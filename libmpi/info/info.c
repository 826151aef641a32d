#include "base/object.h"

#include <mpi.h>

struct object_class info_class = {
    .null_handle = MPI_INFO_NULL,
    .noun = "info object",
    .null_name = "MPI_INFO_NULL",
    .error = MPI_ERR_INFO,
};
