/* Collectives, for the rest of the library, which calls mpi_barrier(comm, BLOCKING) and the like.
 * The caller holds the lock. */
#ifndef KEEL_COLL_COLL_H
#define KEEL_COLL_COLL_H

struct comm;

/* Loads the plugins, if that has not been done. The engine has started. Gives an error class. */
int coll_start(void);

/* Frees what collectives keep for a communicator. It does not wait, so any thread may call it. */
void coll_forget(struct comm *comm);

#endif
