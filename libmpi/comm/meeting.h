/* Messages between processes that do not share the communicator that they are making yet. */
#ifndef KEEL_COMM_MEETING_H
#define KEEL_COMM_MEETING_H

#include "comm/comm.h"

/* What keeps one creation's messages apart from all others. */
struct meeting {
    uint64_t context;
    int tag;
};

/* Within a communicator, with a tag of the user's; and anywhere, with a string. */
struct meeting meeting_in(const struct comm *comm, int tag);
int meeting_named(const char *stringtag, struct meeting *meeting);

/* A context that no process has drawn or will draw. */
uint64_t context_draw(void);

/* Sends and receives at once. */
void meeting_swap(struct meeting meeting, int process, const void *out, size_t out_size, void *in,
                  size_t in_size);

void meeting_broadcast(struct meeting meeting, const struct group *group, int root, void *bytes,
                       size_t size);

/* Collects `size` bytes of each member in `all`, which only the root needs. */
void meeting_gather(struct meeting meeting, const struct group *group, int root, const void *own,
                    void *all, size_t size);

#endif
