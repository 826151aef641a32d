/* The communicators and windows that calls are made on. Each thread keeps its own notes. */
#ifndef KEEL_PROFILE_PLACES_H
#define KEEL_PROFILE_PLACES_H

#include "profile/tally.h"

enum {
    NOWHERE = -1,
    PLACES_KEPT = 64,
};

struct place {
    MPI_Comm comm; /* one of the two is NULL */
    MPI_Win win;
    unsigned epoch;
    int name;
    int size;
    int16_t *columns; /* by rank: 0 until it is known, and then the column, plus 2 */
};

/* NULL while nothing is counted. A place lasts until the thread next asks for one. */
struct place *place_of_comm(MPI_Comm comm);
struct place *place_of_win(MPI_Win win);

/* Handles may mean something else from now on. */
void forget_places(void);

/* A rank's column in the heat map; NOWHERE for a process of another job. */
int column_of(struct place *place, int rank);

extern struct names place_names;

#endif
