/* A link: the two streams to and from one peer, and the connection that carries them just now. */
#include "tcp.h"

#include <errno.h>
#include <sys/epoll.h>

static void hear_peer(struct keel_transport *transport, struct watched *watched, uint32_t events)
{
    struct keel_link *link = (struct keel_link *)watched;

    if (events & EPOLLOUT)
        write_out(link);
    if (events & ~(uint32_t)EPOLLOUT && read_in(link))
        transport->busiest = link;
}

struct keel_link *link_to(struct keel_transport *transport, struct keel_process process)
{
    struct keel_link *link;
    struct keel_process key;

    memset(&key, 0, sizeof key);
    key.job = process.job;
    key.rank = process.rank;
    HASH_FIND(hh, transport->links, &key, sizeof key, link);
    if (link || !(link = calloc(1, sizeof *link)))
        return link;

    link->connection = (struct watched){-1, hear_peer};
    link->transport = transport;
    link->peer = transport->host->peer(process);
    link->dialing.working_address = -1;
    STAILQ_INIT(&link->out.pieces);
    TAILQ_INIT(&link->in.bulks);
    TAILQ_INIT(&link->dialing.attempts);

    memcpy(&link->process, &key, sizeof key);
    HASH_ADD(hh, transport->links, process, sizeof key, link);
    if (link->hh.tbl)
        return link;

    free(link);
    return NULL;
}

void link_hang_up(struct keel_link *link)
{
    unwatch(link->transport, &link->connection);
    link->out.is_blocked = false;
}

void link_break(struct keel_link *link, int error)
{
    const struct keel_host *services = link->transport->services;

    if (error && !link->may_be_gone)
        services->log(services, KEEL_LOG_INFO, "the connection to rank %d broke: %s",
                      link->process.rank, strerror(error));

    link_hang_up(link);

    /* No launcher tells of another job's death, so the link must find out. */
    bool is_in_doubt = leads_to_other_job(link) && link->whereabouts && !link->may_be_gone;
    if (has_data_at_stake(link) || is_in_doubt)
        dial(link);
}

void link_resume(struct keel_link *link, struct handshake *handshake, uint64_t received)
{
    link_hang_up(link);
    link->connection.descriptor = handshake->watched.descriptor;
    handshake->watched.descriptor = -1;
    stop_dialing(link);
    link->is_gone = false;

    if (received < link->out.acknowledged || received > link->out.written) {
        link_fail(link, "it claims a place in the stream that it cannot have reached");
    } else if (!watch(link->transport, &link->connection, EPOLLIN)) {
        link_break(link, errno);
    } else {
        link->out.written = received;
        link->out.writing = NULL;
        acknowledge(link, received);
        write_out(link);
    }
}

void link_fail(struct keel_link *link, const char *format, ...)
{
    struct keel_error reason;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);

    link_hang_up(link);
    link->is_gone = true;
    link->transport->host->fail(link->peer, reason.text);
}
