/* What a program's file says of the MPI that it uses. */
#ifndef RUNTIME_DAEMON_PROGRAM_H
#define RUNTIME_DAEMON_PROGRAM_H

#include <stdbool.h>

/* All false for a script, and for what is no program. */
struct linkage {
    bool needs_keel; /* libmpi_abi, with this installation on its search path */
    bool has_rpath;  /* which beats LD_LIBRARY_PATH, as a RUNPATH does not */
    bool needs_mpich;
    bool needs_open_mpi;
    bool has_mpi_built_in;
    bool needs_much_tls; /* a sanitizer's library, which cannot load beside an auditor */
};

struct linkage linkage_of(const char *path);

#endif
