/* What a program's file says of the MPI that it uses. */
#ifndef RUNTIME_DAEMON_PROGRAM_H
#define RUNTIME_DAEMON_PROGRAM_H

enum linkage {
    LINKAGE_UNKNOWN,  /* a script, an interpreter, or a program that needs another MPI's library */
    LINKAGE_KEEL,     /* it needs libmpi_abi, and its search path names this installation */
    LINKAGE_BUILT_IN, /* another MPI is linked into it */
};

enum linkage linkage_of(const char *path);

#endif
