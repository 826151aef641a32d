/* Published names. One process keeps them for a whole launch: rank 0 of the job that was not
 * spawned. Each call gives an error class. */
#ifndef KEEL_DYNAMIC_NAMES_H
#define KEEL_DYNAMIC_NAMES_H

#include <mpi.h>

/* Writes, in the form of a port's name, what a spawned job gives to names_set_keeper. */
int names_describe_keeper(char description[MPI_MAX_PORT_NAME]);
int names_set_keeper(const char *description);

#endif
