/* What persistent requests move, which counts each time that they are started. */
#ifndef KEEL_PROFILE_PERSISTENT_H
#define KEEL_PROFILE_PERSISTENT_H

#include "profile/record.h"

void remember_request(MPI_Request request, struct traffic traffic);
void forget_request(const MPI_Request *request);
void add_started(const struct visit *visit, int count, const MPI_Request requests[]);

#endif
