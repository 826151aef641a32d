#include "session.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

enum {
    REQUEST_LIMIT = 2048
};

struct session session = {.socket = -1};

static bool may_go_on(short event)
{
    if (errno == EAGAIN)
        poll(&(struct pollfd){.fd = session.socket, .events = event}, 1, -1);
    return errno == EAGAIN || errno == EINTR;
}

static bool send_all(const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(session.socket, bytes, size, MSG_NOSIGNAL);

        if (sent < 0 && !may_go_on(POLLOUT))
            return false;
        bytes += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool send_request(const char *format, ...)
{
    char body[REQUEST_LIMIT];
    char message[REQUEST_LIMIT + 32];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(body, sizeof body, format, arguments);
    va_end(arguments);

    if (session.version == 1)
        return send_all(message, (size_t)snprintf(message, sizeof message, "%s\n", body));

    for (char *space = body; (space = strchr(space, ' '));)
        *space = ';';
    return send_all(message, (size_t)snprintf(message, sizeof message, "%-*zu%s;", LENGTH_WIDTH,
                                              strlen(body) + 1, body));
}

enum keel_result receive_reply(bool waits)
{
    int taken;

    while ((taken = find_message(session.version, session.received, session.received_size,
                                 session.reply)) == 0) {
        ssize_t size = recv(session.socket, session.received + session.received_size,
                            sizeof session.received - session.received_size, MSG_DONTWAIT);

        if (size < 0 && errno == EAGAIN && !waits)
            return KEEL_RETRY;
        if (size == 0 || (size < 0 && !may_go_on(POLLIN)))
            return KEEL_FAILED;
        session.received_size += size > 0 ? (size_t)size : 0;
    }
    if (taken < 0)
        return KEEL_FAILED;

    session.received_size -= (size_t)taken;
    memmove(session.received, session.received + taken, session.received_size);
    return KEEL_DONE;
}

bool reply_field(const char *name, char *value, size_t room)
{
    return find_field(session.version, session.reply, name, value, room);
}

bool reply_is_good(void)
{
    char code[16];

    return !reply_field("rc", code, sizeof code) || strcmp(code, "0") == 0;
}
