/* The head's side of each daemon: starting it, and clearing up after one that is lost. */
#ifndef RUNTIME_HEAD_NODES_H
#define RUNTIME_HEAD_NODES_H

#include "head/head.h"
#include "launch/channel.h"

#include <keel/launcher.h>

struct node {
    const struct host *host;
    const struct keel_launcher *launcher;
    struct keel_stream stream;
    struct channel channel;
    char address[65];
    size_t credit_due;
    bool owes_input_receipt;
    bool is_done;
};

/* Finds a launcher for every host before it starts any. Call it with signals blocked, and before
 * the event loop is open, which a forked daemon must not inherit. NULL on failure. */
struct node *start_nodes(const struct launch *launch, struct keel_error *error);

/* Waits for the process that carried a closed stream, and gives its wait status. */
int reap_node(struct node *node);

/* Says why a daemon's stream closed early, and gives the exit status that follows from it. */
int explain_loss(const struct node *node, int wait_status, struct keel_error *error);

#endif
