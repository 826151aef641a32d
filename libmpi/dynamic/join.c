/* MPI_Comm_join: two processes swap their cards over the user's socket. */
#include "comm/inter.h"
#include "engine/foreign.h"
#include "engine/lock.h"
#include "environment/world.h"
#include "error/error.h"
#include "procedures.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define GREETING_MAGIC UINT64_C(0x31306e6a6c65656b) /* "keeljn01" */

struct greeting {
    uint64_t magic;
    uint64_t context;
    struct card card;
};

/* Gives 0 or an errno value. The socket may be a nonblocking one. */
static int transfer(int socket, short direction, char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t count = direction == POLLOUT ? send(socket, bytes, size, MSG_NOSIGNAL)
                                             : recv(socket, bytes, size, 0);

        if (count == 0)
            return ECONNRESET;
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return errno;

        if (count < 0) {
            poll(&(struct pollfd){socket, direction, 0}, 1, -1);
        } else {
            bytes += count;
            size -= (size_t)count;
        }
    }
    return 0;
}

static int swap_greetings(int socket, struct greeting *own, struct greeting *other)
{
    unlock();
    int failure = transfer(socket, POLLOUT, (char *)own, sizeof *own);
    if (!failure)
        failure = transfer(socket, POLLIN, (char *)other, sizeof *other);
    lock();

    if (failure)
        return fail(MPI_ERR_ARG, "fd is %d, which is no connected socket: %s", socket,
                    strerror(failure));
    if (other->magic != GREETING_MAGIC)
        return fail(MPI_ERR_OTHER, "the other end of fd is not in Keel's MPI_Comm_join");
    return MPI_SUCCESS;
}

int mpi_comm_join(int fd, struct comm **intercomm)
{
    struct comm *self = object_find(&comm_class, MPI_COMM_SELF);
    struct rendezvous rendezvous = {0};
    struct greeting other = {0};

    if (!self)
        return fail(MPI_ERR_OTHER, "%s", world_absence());

    /* If there is no way to this process, both ends find that out from its card. */
    struct greeting own = {GREETING_MAGIC, .context = context_draw()};
    card_of_self(&own.card);

    int code = swap_greetings(fd, &own, &other);
    if (code || (code = card_admit(&other.card, &rendezvous.remote_leader)))
        return code;

    rendezvous.meeting.context = (own.context ^ other.context) + TRAFFIC_CREATION;
    return intercomm_meet(self, 0, rendezvous, MPI_SUCCESS, intercomm);
}
