/* The buffers that the user attaches for buffered sends: to the process, to a communicator or to a
 * session. Each has a slot, which is NULL while nothing is attached. */
#ifndef KEEL_P2P_BUFFER_H
#define KEEL_P2P_BUFFER_H

#include "comm/comm.h"
#include "request/request.h"

struct send_buffer;

int send_buffer_attach(struct send_buffer **slot, void *address, MPI_Count size);

/* These wait for the buffer's messages to leave. Closing does nothing to an empty slot. */
int send_buffer_detach(struct send_buffer **slot, void *address_of_pointer, MPI_Count *size);
int send_buffer_flush(struct send_buffer *buffer);
void send_buffer_close(struct send_buffer **slot);

/* The request's errors are raised on `owner`. */
int send_buffer_iflush(struct send_buffer *buffer, void *owner, struct request **request);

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
