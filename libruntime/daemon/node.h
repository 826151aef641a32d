/* What the parts of the daemon share. */
#ifndef RUNTIME_DAEMON_NODE_H
#define RUNTIME_DAEMON_NODE_H

#include "daemon/output.h"
#include "launch/channel.h"
#include "launch/place.h"
#include "launch/plan.h"
#include "launch/protocol.h"

#include <keel/runtime/state.h>

#include <signal.h>

/* A rank is the process that the daemon started. The one that joins may be its descendant. */
struct rank {
    int number;
    int local_number;
    int application;

    pid_t process;
    bool is_running;
    bool has_group; /* its process group may still have members */
    struct output outputs[2];

    int joins;
    struct client *client; /* the process that has joined as this rank, while it lives */
    struct member *member; /* its place in its world, likewise */
    pid_t joined_process;
    struct keel_vitals vitals; /* as they were last read */
    bool is_active;            /* it is between MPI_Init and MPI_Finalize, or ended there */
    struct event *loss_timer;  /* runs when that process has ended there, and the rank has not */
    bool had_helper; /* an MPI program ran alone, since one above it had the right to join */
};

struct node_state {
    struct place place;
    const char *host;
    struct plan plan;
    struct rank *ranks;
    int rank_count;

    struct channel upstream;
    sigset_t set_signals;           /* those whose disposition ranks must not inherit */
    struct rlimit descriptor_limit; /* as the daemon found it */
    int null_device;
};

extern struct node_state node;

/* The rank with that number in the job, or NULL if it is not on this node. */
struct rank *find_rank(int number);

/* Tells mpiexec, which decides what follows. `rank` may be NULL. Its output so far goes first. */
__attribute__((format(printf, 4, 5))) void report_failure(enum failure kind, struct rank *rank,
                                                          int status, const char *format, ...);
void report_notice(const char *text);

#endif
