/* From the arguments of point-to-point calls to the engine's sends and receives, and back. */
#ifndef KEEL_P2P_MESSAGE_H
#define KEEL_P2P_MESSAGE_H

#include "comm/comm.h"
#include "engine/receive.h"
#include "engine/send.h"
#include "request/request.h"
#include "request/status.h"

/* The class of a nonblocking receive. */
extern const struct request_class receive_class;

static inline struct envelope envelope_from(const struct comm *comm, int source, int tag)
{
    return (struct envelope){comm->context + TRAFFIC_USER, source, tag};
}

/* These two describe an operation, which may be to or from MPI_PROC_NULL, but for its `notify`. */
static inline void prepare_send(struct send *send, struct data data, int dest, int tag,
                                const struct comm *comm)
{
    send->peer = unlikely(dest == MPI_PROC_NULL) ? NULL : comm_peer(comm, dest);
    envelope_store(&send->envelope, envelope_from(comm, comm->rank, tag));
    send->data = data;
    send->synchronous = false;
    send->urgent = false;
}

static inline void prepare_receive(struct receive *receive, struct data data, int source, int tag,
                                   const struct comm *comm)
{
    envelope_store(&receive->pattern, envelope_from(comm, source, tag));
    receive->data = data;
    receive->urgent = false;
}

static inline void start_send(struct send *send)
{
    if (likely(send->peer)) {
        engine_send(send);
        return;
    }

    send->completion.cancelled = false;
    complete(&send->completion);
}

static inline void start_receive(struct receive *receive)
{
    if (likely(receive->pattern.source != MPI_PROC_NULL)) {
        engine_receive(receive);
        return;
    }

    receive->envelope = (struct envelope){0, MPI_PROC_NULL, MPI_ANY_TAG};
    receive->message_size = 0;
    receive->completion.cancelled = false;
    complete(&receive->completion);
}

/* Fails if the message was too long, or did not suit the derived type. */
OUT_OF_LINE int check_message_size(const struct receive *receive);

/* Fills the status of a receive that is done, and gives its error code. */
static inline int receive_outcome(const struct receive *receive, MPI_Status *status)
{
    if (unlikely(receive->completion.cancelled)) {
        status_set_empty(status, true);
        return MPI_SUCCESS;
    }

    bool fits = receive->message_size <= receive->data.size;
    status_set(status, receive->envelope.source, receive->envelope.tag,
               (MPI_Count)(fits ? receive->message_size : receive->data.size), false);
    return likely(fits && !receive->data.type) ? MPI_SUCCESS : check_message_size(receive);
}

/* The user may free a datatype while an operation still needs it. */
static inline struct datatype *retain_type(const struct data *data)
{
    return unlikely(data->type) ? object_retain(data->type) : NULL;
}

#endif
