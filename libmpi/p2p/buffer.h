/* The buffers that the user attaches for buffered sends: to the process, to a communicator or to a
 * session. Each has a slot, which is NULL while nothing is attached. */
#ifndef KEEL_P2P_BUFFER_H
#define KEEL_P2P_BUFFER_H

#include "comm/comm.h"
#include "request/request.h"

struct send_buffer;

/* Waits for the buffer's messages to leave, and detaches it, if there is one. */
void send_buffer_close(struct send_buffer **slot);

extern struct send_buffer *process_send_buffer;

/* One message's share of a buffer. */
struct lease {
    struct send_buffer *buffer;
    size_t size;
    uint64_t serial;
    TAILQ_ENTRY(lease) entry;
};

/* Takes room for a message of this size, in the buffer that serves the communicator. */
int lease_take(struct lease *lease, const struct comm *comm, size_t size);
void lease_end(struct lease *lease);

#endif
