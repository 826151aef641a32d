/* One stream down the tree: to this machine's daemon, or to a relay on another host. */
#ifndef RUNTIME_LAUNCH_BRANCH_H
#define RUNTIME_LAUNCH_BRANCH_H

#include "launch/place.h"
#include "launch/pulse.h"

#include <keel/launcher.h>

struct branch {
    struct tree *tree;
    int node;
    int end; /* the node after the last that it leads to */
    const struct host *host;
    const char *launcher_name;
    const struct keel_launcher *launcher;
    bool is_direct; /* the stream's process is the daemon itself */

    struct keel_stream stream;
    struct channel channel;
    struct pulse pulse;
    bool is_cut_off;

    struct buffer complaints; /* the last of what the remote shell wrote to stderr */
    struct event *complaining;
    struct event *exit_timer;
    int exit_checks;

    /* What a daemon on this machine would leave behind, should it be killed. */
    char address[65];
    pid_t *groups; /* by rank, or 0 */
    int group_count;
};

/* Begins to collect what the remote shell says. */
void hear_complaints(struct branch *branch);

/* Takes note of a direct branch's message, if it tells what the daemon has made. */
void note_belongings(struct branch *branch, struct message message);
void clear_up_after(const struct branch *branch);

/* Kills the process that carries the stream. One that is exiting already keeps its own status. */
void kill_carrier(const struct branch *branch);

/* Gives whether that process has ended, and then its wait status. `options` are waitpid's. */
bool reap_carrier(struct branch *branch, int options, int *wait_status);

/* Says why the stream closed early, and gives the exit status that follows from it. */
int explain_loss(struct branch *branch, int wait_status, struct keel_error *error);

#endif
