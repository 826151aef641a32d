#include "common/local_socket.h"

#include "common/arena_file.h"

#include <keel/os/address.h>

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int new_socket(int flags)
{
    return above_standard_streams(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
}

static int give_up(int descriptor)
{
    int cause = errno;

    close(descriptor);
    errno = cause;
    return -1;
}

int listen_locally(const char *name, int backlog)
{
    struct sockaddr_un address;
    socklen_t length = keel_os_local_address(name, &address);
    int listener = new_socket(0);

    if (listener < 0)
        return -1;

    /* Nobody can connect before `listen`. The umask is not ours to change, in a rank. */
    if (bind(listener, (struct sockaddr *)&address, length) != 0 ||
        (*address.sun_path && chmod(address.sun_path, S_IRWXU) != 0) ||
        listen(listener, backlog) != 0)
        return give_up(listener);
    return listener;
}

static int connect_with(const char *name, int flags)
{
    struct sockaddr_un address;
    socklen_t length = keel_os_local_address(name, &address);
    int connection = new_socket(flags);

    while (connection >= 0 && connect(connection, (struct sockaddr *)&address, length) != 0 &&
           errno != EISCONN)
        if (errno != EINTR)
            return give_up(connection);
    return connection;
}

int connect_locally(const char *name)
{
    return connect_with(name, 0);
}

static int if_own_user(int connection)
{
    if (connection < 0 || keel_os_peer_is_same_user(connection))
        return connection;

    errno = EACCES;
    return give_up(connection);
}

int accept_own_user(int listener)
{
    return if_own_user(accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

int connect_to_own_user(const char *name)
{
    return if_own_user(connect_with(name, SOCK_NONBLOCK));
}

/* A message of one piece, with room for one descriptor. */
struct parcel {
    struct msghdr header;
    struct iovec piece;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct msghdr *wrap(struct parcel *parcel, const void *data, size_t size)
{
    *parcel = (struct parcel){
        .header.msg_iov = &parcel->piece,
        .header.msg_iovlen = 1,
        .header.msg_control = parcel->control,
        .header.msg_controllen = sizeof parcel->control,
        .piece = {(void *)data, size},
    };
    return &parcel->header;
}

ssize_t send_with_file(int connection, const void *data, size_t size, int file)
{
    struct parcel parcel;
    struct msghdr *header = wrap(&parcel, data, size);
    struct cmsghdr *rights = (struct cmsghdr *)parcel.control;

    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof file);
    memcpy(CMSG_DATA(rights), &file, sizeof file);
    return sendmsg(connection, header, MSG_NOSIGNAL);
}

ssize_t receive_with_file(int connection, void *data, size_t size, int flags, int *file)
{
    struct parcel parcel;
    struct msghdr *header = wrap(&parcel, data, size);
    ssize_t received = recvmsg(connection, header, flags | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *rights = received > 0 ? CMSG_FIRSTHDR(header) : NULL;

    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof *file))
        memcpy(file, CMSG_DATA(rights), sizeof *file);
    return received;
}
