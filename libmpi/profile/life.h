/* When the profile begins and ends: with the first initialisation, and with MPI_Finalize. A program
 * that only uses sessions may always open another, so its profile ends when it exits. */
#ifndef KEEL_PROFILE_LIFE_H
#define KEEL_PROFILE_LIFE_H

#include "binding/bridge.h"
#include "profile/tally.h"

extern struct whole_job {
    MPI_Group group;
    int rank;
    int size;
    bool is_spawned;
} whole_job;

/* Unlike any question to MPI, this raises no error if it is not. */
bool exists(enum handle_class of, const void *handle);

/* After the world model or a session has been initialised, and finalized. */
void note_start(bool is_world);
void note_end(bool is_world);

#endif
