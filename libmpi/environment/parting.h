/* A rank that ends its last session may exit, and then cannot answer one that cancels a send. So
 * the members of a communicator that was made from a group meet once more, when it and all that
 * derives from it are out of use, and MPI_Session_finalize waits for that. */
#ifndef KEEL_ENVIRONMENT_PARTING_H
#define KEEL_ENVIRONMENT_PARTING_H

#include "environment/session.h"

/* For such a communicator that the user frees. It stays in its session's list until it parts. */
int parting_prepare(struct comm *comm);

/* For a communicator without references. True if it has to part first, and has got one for that. */
bool parting_begin(struct comm *comm);

void parting_await_all(struct session *session);

#endif
