/* Questions about the library and the machine, which may be asked at any time. */
#include "base/clock.h"
#include "procedures.h"

#include <stdio.h>
#include <sys/utsname.h>

int mpi_get_version(int *version, int *subversion)
{
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

int mpi_get_library_version(char *version, int *resultlen)
{
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "Keel MPI %s", KEEL_MPI_VERSION);
    return MPI_SUCCESS;
}

int mpi_get_processor_name(char *name, int *resultlen)
{
    struct utsname host;

    uname(&host);
    *resultlen = snprintf(name, MPI_MAX_PROCESSOR_NAME, "%s", host.nodename);
    return MPI_SUCCESS;
}

double mpi_wtime(void)
{
    return (double)clock_now() * 1e-9;
}

double mpi_wtick(void)
{
    struct timespec resolution;

    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec * 1e-9;
}

/* The standard has this do nothing; profilers replace it. */
int mpi_pcontrol(int level)
{
    (void)level;
    return MPI_SUCCESS;
}
