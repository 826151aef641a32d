/* What mpiexec knows of the ranks' processes. */
#ifndef RUNTIME_HEAD_ROSTER_H
#define RUNTIME_HEAD_ROSTER_H

#include "head/head.h"

/* Laid out as debuggers expect MPIR_PROCDESC to be. Once the rank has called MPI_Init, this is the
 * process that did, and not a wrapper above it. */
typedef struct {
    const char *host_name;
    const char *executable_name;
    int pid; /* 0 until it has started */
} MPIR_PROCDESC;

struct roster {
    int size; /* 0 until the plan is sent */
    int started;
    int running;
    MPIR_PROCDESC *processes;
    unsigned char *ended; /* a bit for each rank */
};

extern struct roster roster;

void open_roster(const struct launch *launch);

/* Handles STREAM_STARTED, STREAM_JOINED and STREAM_EXITED. Fails if the message is malformed. */
bool update_roster(struct message *message);

int take_rank(struct message *message);
bool rank_has_ended(int rank);
bool rank_is_running(int rank);

#endif
