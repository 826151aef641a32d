/* With no daemon, a node's lowest rank makes the arena and seats the ranks. It deals with them on a
 * local socket, where each side makes sure that the other is the same user. */
#ifndef RUNTIME_RANK_HANDOUT_H
#define RUNTIME_RANK_HANDOUT_H

#include <keel/runtime/job.h>

struct handout {
    int local_size;
    char address[32];
    int listener;
};

struct seating {
    enum keel_crowding crowding;
    int cpu; /* to start on, or -1 */
};

/* For the lowest rank: chooses the address, for the others to be told. */
bool open_handout(struct handout *handout, struct keel_error *error);

/* For that rank, and for the others. They wait for each other, and give the file or -1. */
int hand_out_arena(const struct handout *handout, struct seating *seating,
                   struct keel_error *error);
int collect_arena(struct handout *handout, struct seating *seating, struct keel_error *error);

#endif
