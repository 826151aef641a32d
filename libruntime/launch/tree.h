/* The streams below mpiexec, or below a relay, and the routing of messages along them.
 *
 * Each branch leads to a range of nodes: the first is at the far end of its stream, and starts the
 * others in turn. */
#ifndef RUNTIME_LAUNCH_TREE_H
#define RUNTIME_LAUNCH_TREE_H

#include "launch/branch.h"

struct tree {
    /* Set these, and zero the rest. */
    struct place place;
    struct channel *upstream;                              /* NULL at the root */
    bool (*on_message)(int node, struct message *message); /* false breaks the branch off */
    void (*on_bare)(void);                                 /* the last branch has gone */

    struct branch *branches; /* in the order of their nodes */
    int branch_count;
    int living_count;
    bool is_ending;
    bool is_dismissed;
    struct event *beat_timer;
};

/* Makes the first branch of a daemon that the caller has forked. */
void graft_daemon(struct tree *tree, struct keel_stream stream);

/* Starts the nodes that have no branch yet, having first found a launcher for each. To start this
 * machine's daemon, call it with signals blocked and before the event loop is open, which the fork
 * must not inherit. On failure, none of the new branches is kept. */
bool grow_tree(struct tree *tree, struct keel_error *error);

/* Tells each branch its place, and begins to listen. One that closes before STREAM_DISMISS is
 * reported as STREAM_LOST. */
void open_tree(struct tree *tree);
void report_lost_nodes(struct tree *tree, int node, int end, int status, const char *text);

/* Sends whole messages to every node, and frees the buffer. */
void broadcast(struct tree *tree, struct buffer *messages);
void broadcast_message(struct tree *tree, const struct message *message);
void broadcast_number(struct tree *tree, int type, int32_t number);

/* The channel on which a message for a node leaves; NULL if there is none. */
struct channel *channel_towards(struct tree *tree, int node);

/* Passes on STREAM_TO. Fails if it is malformed. */
bool route(struct tree *tree, const struct message *message);

/* Kills what is left of the branches on this machine, at once. */
void fell_tree(struct tree *tree);

#endif
