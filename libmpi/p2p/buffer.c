/* An attached buffer only sets the limit. The copies are on the heap, where they cannot fragment
 * it. */
#include "p2p/buffer.h"

#include "api/checks.h"
#include "engine/progress.h"
#include "environment/session.h"
#include "procedures.h"

#include <stdlib.h>

/* Is over when the leases before `serial` are. */
struct flush {
    struct request *request;
    uint64_t serial;
    STAILQ_ENTRY(flush) entry;
};

struct send_buffer {
    void *address;
    size_t size;
    size_t used;
    uint64_t next_serial;
    TAILQ_HEAD(, lease) leases;
    STAILQ_HEAD(, flush) flushes;
};

struct send_buffer *process_send_buffer;

static int attach(struct send_buffer **slot, void *address, MPI_Count size)
{
    if (address == MPI_BUFFER_AUTOMATIC)
        size = 0;
    if (size < 0)
        return check_natural("size", size);
    if (!address && size > 0)
        return fail(MPI_ERR_BUFFER, "buffer is NULL, but size is %" PRId64, size);
    if (*slot)
        return fail(MPI_ERR_BUFFER, "a buffer is attached already; detach it first");

    struct send_buffer *buffer = *slot = malloc(sizeof *buffer);
    if (!buffer)
        return fail_no_memory();

    *buffer = (struct send_buffer){.address = address, .size = (size_t)size};
    TAILQ_INIT(&buffer->leases);
    STAILQ_INIT(&buffer->flushes);
    return MPI_SUCCESS;
}

static bool is_empty(void *buffer)
{
    return TAILQ_EMPTY(&((struct send_buffer *)buffer)->leases);
}

void send_buffer_close(struct send_buffer **slot)
{
    struct send_buffer *buffer = *slot;

    if (!buffer)
        return;

    *slot = NULL;
    engine_wait_until(is_empty, buffer);
    free(buffer);
}

static int detach(struct send_buffer **slot, void *address_of_pointer, MPI_Count *size)
{
    void *address = *slot ? (*slot)->address : NULL;

    if (!address_of_pointer)
        return check_pointer("buffer_addr", NULL);

    memcpy(address_of_pointer, &address, sizeof address);
    *size = *slot ? (MPI_Count)(*slot)->size : 0;
    send_buffer_close(slot);
    return MPI_SUCCESS;
}

static void end_flushes(struct send_buffer *buffer)
{
    struct flush *flush;

    while ((flush = STAILQ_FIRST(&buffer->flushes)) &&
           (is_empty(buffer) || TAILQ_FIRST(&buffer->leases)->serial >= flush->serial)) {
        STAILQ_REMOVE_HEAD(&buffer->flushes, entry);
        complete(&flush->request->completion);
    }
}

static const struct request_class flush_class = {.dispose = request_free_state};

static int start_flush(struct send_buffer *buffer, void *owner, struct request **request)
{
    *request = request_with_state(&flush_class, owner, sizeof(struct flush));
    if (!*request)
        return MPI_ERR_NO_MEM;

    if (!buffer) {
        complete(&(*request)->completion);
        return MPI_SUCCESS;
    }

    struct flush *flush = (*request)->state;
    flush->request = *request;
    flush->serial = buffer->next_serial;
    STAILQ_INSERT_TAIL(&buffer->flushes, flush, entry);
    end_flushes(buffer);
    return MPI_SUCCESS;
}

static int wait_for_flush(struct send_buffer *buffer)
{
    struct request *request;
    int code = start_flush(buffer, NULL, &request);

    return code ? code : mpi_wait(&(MPI_Request){request_handle(request)}, MPI_STATUS_IGNORE);
}

static struct send_buffer *buffer_serving(const struct comm *comm)
{
    if (comm->send_buffer)
        return comm->send_buffer;
    if (comm->session && comm->session->send_buffer)
        return comm->session->send_buffer;
    return process_send_buffer;
}

static bool has_room(const struct send_buffer *buffer, size_t size)
{
    return buffer->address == MPI_BUFFER_AUTOMATIC || size <= buffer->size - buffer->used;
}

int lease_take(struct lease *lease, const struct comm *comm, size_t size)
{
    struct send_buffer *buffer = buffer_serving(comm);

    if (!buffer)
        return fail(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");

    /* Earlier messages may have been taken since this rank last looked. */
    while (!has_room(buffer, size) && progress_packets())
        continue;
    if (!has_room(buffer, size))
        return fail(MPI_ERR_BUFFER,
                    "the message has %zu bytes, but the attached buffer has %zu free, of %zu", size,
                    buffer->size - buffer->used, buffer->size);

    *lease = (struct lease){.buffer = buffer, .size = size, .serial = buffer->next_serial++};
    buffer->used += size;
    TAILQ_INSERT_TAIL(&buffer->leases, lease, entry);
    return MPI_SUCCESS;
}

void lease_end(struct lease *lease)
{
    struct send_buffer *buffer = lease->buffer;

    buffer->used -= lease->size;
    TAILQ_REMOVE(&buffer->leases, lease, entry);
    lease->buffer = NULL;
    end_flushes(buffer);
}

int mpi_buffer_attach(void *buffer, MPI_Count size)
{
    return attach(&process_send_buffer, buffer, size);
}

int mpi_buffer_detach(void *buffer_addr, MPI_Count *size)
{
    return detach(&process_send_buffer, buffer_addr, size);
}

int mpi_buffer_flush(void)
{
    return wait_for_flush(process_send_buffer);
}

int mpi_buffer_iflush(struct request **request)
{
    return start_flush(process_send_buffer, NULL, request);
}

int mpi_comm_attach_buffer(struct comm *comm, void *buffer, MPI_Count size)
{
    return attach(&comm->send_buffer, buffer, size);
}

int mpi_comm_detach_buffer(struct comm *comm, void *buffer_addr, MPI_Count *size)
{
    return detach(&comm->send_buffer, buffer_addr, size);
}

int mpi_comm_flush_buffer(struct comm *comm)
{
    return wait_for_flush(comm->send_buffer);
}

int mpi_comm_iflush_buffer(struct comm *comm, struct request **request)
{
    return start_flush(comm->send_buffer, comm, request);
}

int mpi_session_attach_buffer(struct session *session, void *buffer, MPI_Count size)
{
    return attach(&session->send_buffer, buffer, size);
}

int mpi_session_detach_buffer(struct session *session, void *buffer_addr, MPI_Count *size)
{
    return detach(&session->send_buffer, buffer_addr, size);
}

int mpi_session_flush_buffer(struct session *session)
{
    return wait_for_flush(session->send_buffer);
}

int mpi_session_iflush_buffer(struct session *session, struct request **request)
{
    return start_flush(session->send_buffer, session, request);
}
