/* One epoll descriptor for all the sockets, and a timer that ticks while anything is unsettled. */
#include "tcp.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define EVENT_BATCH 32

bool watch(struct keel_transport *transport, struct watched *watched, uint32_t events)
{
    struct epoll_event event = {events, {watched}};

    return epoll_ctl(transport->epoll, EPOLL_CTL_MOD, watched->descriptor, &event) == 0 ||
           (errno == ENOENT &&
            epoll_ctl(transport->epoll, EPOLL_CTL_ADD, watched->descriptor, &event) == 0);
}

/* Closing alone would not do it while a child that is being started still has a copy. */
void unwatch(struct keel_transport *transport, struct watched *watched)
{
    if (watched->descriptor < 0)
        return;

    epoll_ctl(transport->epoll, EPOLL_CTL_DEL, watched->descriptor, NULL);
    close(watched->descriptor);
    watched->descriptor = -1;
}

static void set_ticking(struct keel_transport *transport, bool is_ticking)
{
    struct timespec period = {0, is_ticking ? TICK_MS * 1000000L : 0};

    if (transport->is_ticking != is_ticking)
        timerfd_settime(transport->timer.descriptor, 0, &(struct itimerspec){period, period}, NULL);
    transport->is_ticking = is_ticking;
}

void keep_ticking(struct keel_transport *transport)
{
    set_ticking(transport, true);
}

static void tick(struct keel_transport *transport, struct watched *timer, uint32_t events)
{
    uint64_t ticks;

    (void)events;
    if (read(timer->descriptor, &ticks, sizeof ticks) < 0)
        return;

    for (struct keel_link *link = LIST_FIRST(&transport->dialing), *next; link; link = next) {
        next = LIST_NEXT(link, dialing.entry);
        dial_tick(link);
    }
    age_strangers(transport);
    set_ticking(transport, !LIST_EMPTY(&transport->dialing) || transport->stranger_count > 0);
}

bool events_open(struct keel_transport *transport)
{
    transport->epoll = epoll_create1(EPOLL_CLOEXEC);
    transport->timer =
        (struct watched){timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), tick};

    return transport->epoll >= 0 && transport->timer.descriptor >= 0 &&
           watch(transport, &transport->timer, EPOLLIN);
}

bool handle_events(struct keel_transport *transport)
{
    struct epoll_event events[EVENT_BATCH];
    int count = epoll_wait(transport->epoll, events, EVENT_BATCH, 0);

    for (int i = 0; i < count; i++) {
        struct watched *watched = events[i].data.ptr;

        if (watched->descriptor >= 0)
            watched->ready(transport, watched, events[i].events);
    }

    for (struct handshake *each = TAILQ_FIRST(&transport->finished), *next; each; each = next) {
        next = TAILQ_NEXT(each, entry);
        free(each);
    }
    TAILQ_INIT(&transport->finished);
    return count > 0;
}
