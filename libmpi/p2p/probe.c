/* Probes, and the messages that matched probes set aside. */
#include "engine/progress.h"
#include "error/error.h"
#include "p2p/message.h"
#include "procedures.h"

#include <stdlib.h>

struct message {
    struct object object;
    struct arrival *arrival;
    struct comm *comm;
};

static void destroy(struct object *object)
{
    object_release(((struct message *)object)->comm);
    free(object);
}

extern struct object_class message_class;

static struct message no_process = {.object = PREDEFINED_OBJECT(&message_class, 297)};

struct object_class message_class = {
    .predefined = (struct object *[]){NULL, &no_process.object},
    .predefined_count = 2,
    .null_handle = MPI_MESSAGE_NULL,
    .noun = "message",
    .null_name = "MPI_MESSAGE_NULL",
    .error = MPI_ERR_REQUEST,
    .destroy = destroy,
};

/* Whether there is such a message. `*arrival` is NULL for the one from MPI_PROC_NULL. */
static bool probe(struct envelope pattern, bool waits, struct arrival **arrival, MPI_Status *status)
{
    *arrival = NULL;
    if (pattern.source == MPI_PROC_NULL) {
        status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0, false);
        return true;
    }

    if (waits)
        engine_wait_until(match_has_arrival, &pattern);
    else if (!match_has_arrival(&pattern))
        engine_poll();

    const struct arrival *found = *arrival = match_find_arrival(pattern);
    if (found)
        status_set(status, found->envelope.source, found->envelope.tag, (MPI_Count)found->size,
                   false);
    return found;
}

int mpi_probe(int source, int tag, struct comm *comm, MPI_Status *status)
{
    probe(envelope_from(comm, source, tag), true, &(struct arrival *){NULL}, status);
    return MPI_SUCCESS;
}

int mpi_iprobe(int source, int tag, struct comm *comm, int *flag, MPI_Status *status)
{
    *flag = probe(envelope_from(comm, source, tag), false, &(struct arrival *){NULL}, status);
    return MPI_SUCCESS;
}

static int set_aside(struct arrival *arrival, struct comm *comm, struct message **message)
{
    *message = arrival ? malloc(sizeof **message) : object_retain(&no_process);
    if (!*message)
        return fail_no_memory();

    if (arrival) {
        **message = (struct message){NEW_OBJECT(&message_class), arrival, object_retain(comm)};
        match_take_arrival(arrival);
    }
    return MPI_SUCCESS;
}

int mpi_mprobe(int source, int tag, struct comm *comm, struct message **message, MPI_Status *status)
{
    struct arrival *arrival;

    probe(envelope_from(comm, source, tag), true, &arrival, status);
    return set_aside(arrival, comm, message);
}

int mpi_improbe(int source, int tag, struct comm *comm, int *flag, struct message **message,
                MPI_Status *status)
{
    struct arrival *arrival;

    *flag = probe(envelope_from(comm, source, tag), false, &arrival, status);
    return *flag ? set_aside(arrival, comm, message) : MPI_SUCCESS;
}

int mpi_imrecv(void *buf, MPI_Count count, struct datatype *datatype, struct message *message,
               struct request **request)
{
    *request = request_new(&receive_class, message->comm);
    if (!*request)
        return MPI_ERR_NO_MEM;

    struct receive *receive = &(*request)->receive;
    receive->pattern.source = MPI_PROC_NULL;
    receive->data = data_of(buf, count, datatype);
    (*request)->type = retain_type(&receive->data);

    if (message->arrival)
        engine_receive_arrival(receive, message->arrival);
    else
        start_receive(receive);
    return MPI_SUCCESS;
}

int mpi_mrecv(void *buf, MPI_Count count, struct datatype *datatype, struct message *message,
              MPI_Status *status)
{
    struct request *request;
    int code = mpi_imrecv(buf, count, datatype, message, &request);

    if (code)
        return code;

    /* A truncated message is used up too. */
    code = mpi_wait(&(MPI_Request){request_handle(request)}, status);
    if (code)
        object_withdraw(message);
    return code;
}
