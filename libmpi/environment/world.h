/* The world model: MPI_Init to MPI_Finalize. */
#ifndef KEEL_ENVIRONMENT_WORLD_H
#define KEEL_ENVIRONMENT_WORLD_H

/* Why there is no MPI_COMM_WORLD just now, as in "MPI_Init has not been called". */
const char *world_absence(void);

#endif
