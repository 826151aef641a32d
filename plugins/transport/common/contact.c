/* Knowing that a peer is still there, and taking leave of it.
 *
 * Some libraries never report a peer that cannot be reached, and none tells one that has finished
 * from one that has died. So a rank whose packets are unconfirmed asks about them now and then, and
 * a rank that may end says farewell and waits to be dismissed. A farewell holds until its sender's
 * next packet, since MPI may start again. */
#include "parts.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

/* Time is counted in ticks, and a longer gap is one tick too: the job may have been suspended. */
#define TICK (100 * MILLISECOND)
#define TICKS_BETWEEN_QUESTIONS 10

/* How long last words may take to leave, if they are for a peer that may have ended. */
#define TICKS_OF_GRACE 10

int64_t time_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

static bool peer_has_left(const struct keel_link *link)
{
    return link->contact.has_heard_farewell && link->received == link->contact.received_at_farewell;
}

static bool has_left_peer(const struct keel_link *link)
{
    return link->contact.has_said_farewell && link->sent == link->contact.sent_at_farewell;
}

/* A peer that has our farewell may end before its own has been read. */
static bool may_have_ended(const struct keel_link *link)
{
    return peer_has_left(link) || has_left_peer(link);
}

bool some_peer_may_have_ended(const struct keel_transport *transport)
{
    const struct keel_link *link;

    SLIST_FOREACH (link, &transport->all_links, entry) {
        if (may_have_ended(link))
            return true;
    }
    return false;
}

__attribute__((format(printf, 2, 0))) static void describe(struct keel_error *reason,
                                                           const char *format, va_list arguments)
{
    size_t length = (size_t)snprintf(reason->text, sizeof reason->text, "%s: ", driver.name);

    vsnprintf(reason->text + length, sizeof reason->text - length, format, arguments);
}

enum keel_result lose_link(struct keel_link *link, const char *format, ...)
{
    struct keel_error reason;
    va_list arguments;

    if (link->loss)
        return KEEL_FAILED;

    va_start(arguments, format);
    describe(&reason, format, arguments);
    va_end(arguments);

    link->is_open = false;
    link->loss = strdup(reason.text);
    if (link->loss && link->transfers == 0 && may_have_ended(link))
        services->log(services, KEEL_LOG_DEBUG, "rank %d has ended: %s", link->rank, reason.text);
    else
        link->transport->host->fail(link->peer, reason.text);
    return KEEL_FAILED;
}

/* The loss was harmless at its time. It still is if the peer has left, and wants nothing more. */
enum keel_result send_to_lost(struct keel_link *link)
{
    if (!peer_has_left(link))
        link->transport->host->fail(link->peer, link->loss);
    return KEEL_DONE;
}

void lose_fabric(struct keel_transport *transport, const char *format, ...)
{
    struct keel_error reason;
    va_list arguments;

    va_start(arguments, format);
    describe(&reason, format, arguments);
    va_end(arguments);
    transport->host->fail(NULL, reason.text);
}

static void owe(struct keel_link *link, enum signal signal)
{
    link->contact.owed |= 1U << signal;
    link->transport->has_business = true;
}

void hear_signal(struct keel_link *link, enum signal signal, uint64_t count)
{
    struct contact *contact = &link->contact;

    contact->silent_ticks = 0;
    if (signal == QUESTION) {
        contact->to_confirm = count;
        owe(link, CONFIRMATION);
    } else if (signal == FAREWELL) {
        contact->has_heard_farewell = true;
        contact->received_at_farewell = count;
        contact->sent_at_hearing = link->sent;
        owe(link, DISMISSAL);
    } else if (signal == DISMISSAL) {
        contact->awaits_dismissal &= count != link->sent;
        contact->is_dismissed = true;
        contact->received_at_dismissal = link->received;
    }

    if (signal == CONFIRMATION || signal == DISMISSAL)
        contact->confirmed = MAX(contact->confirmed, count);
}

/* Whether the signal is no longer owed. Between two that have both left, each farewell stands for
 * the answer to the other. */
static bool try_signal(struct keel_link *link, enum signal signal)
{
    struct contact *contact = &link->contact;

    if (signal == QUESTION || signal == FAREWELL) {
        if (!send_signal(link, signal, link->sent))
            return false;

        contact->asked = link->sent;
        if (signal == FAREWELL) {
            contact->has_said_farewell = true;
            contact->sent_at_farewell = link->sent;
        }
        return true;
    }

    uint64_t count = signal == DISMISSAL ? contact->received_at_farewell : contact->to_confirm;
    if (signal == DISMISSAL && has_left_peer(link)) {
        contact->awaits_dismissal = false;
        return true;
    }
    return send_signal(link, signal, count);
}

/* Once dismissed, a peer may be gone, and is told only of packets that it may not expect. */
static bool needs_farewell(const struct keel_link *link)
{
    if (peer_has_left(link))
        return link->sent != link->contact.sent_at_hearing && !has_left_peer(link);
    return link->sent > 0 || link->received > 0;
}

static void settle(struct keel_link *link)
{
    struct contact *contact = &link->contact;

    for (enum signal signal = CONFIRMATION; signal < SIGNAL_COUNT && contact->owed; signal++) {
        bool is_moot = link->loss || (signal == FAREWELL && !needs_farewell(link));

        if (contact->owed & 1U << signal && (is_moot || try_signal(link, signal)))
            contact->owed &= ~(1U << signal);
    }
    contact->awaits_dismissal &= !peer_has_left(link);
}

__attribute__((noinline)) void send_owed_signals(struct keel_transport *transport)
{
    struct keel_link *link;

    transport->has_business = false;
    SLIST_FOREACH (link, &transport->all_links, entry) {
        if (link->contact.owed)
            settle(link);
        transport->has_business |= link->contact.owed != 0;
    }
}

__attribute__((noinline)) void ask_now(struct keel_link *link)
{
    link->contact.asked = link->sent;
    if (!send_signal(link, QUESTION, link->sent))
        owe(link, QUESTION);
}

/* One that has dismissed us leaves without a word, and makes no calls until its next session. */
static bool may_be_out_of_mpi(const struct keel_link *link)
{
    return peer_has_left(link) ||
           (link->contact.is_dismissed && link->received == link->contact.received_at_dismissal);
}

static bool expects_answer(const struct keel_link *link)
{
    const struct contact *contact = &link->contact;
    bool is_opening = link->is_attached && !link->is_open;

    if (link->loss || (may_be_out_of_mpi(link) && link->transfers == 0))
        return false;
    return link->sent != contact->confirmed || link->transfers > 0 || contact->awaits_dismissal ||
           is_opening;
}

/* Questions must not pile up in a queue that stands still, but a busy one is never empty. */
static bool has_room_for_question(const struct keel_link *link)
{
    return link->parcels == 0 || link->sent != link->contact.asked;
}

static void tick(struct keel_link *link, int64_t outage)
{
    struct contact *contact = &link->contact;

    if (!expects_answer(link) || link->received != contact->received_at_tick) {
        contact->received_at_tick = link->received;
        contact->silent_ticks = 0;
        return;
    }

    if (++contact->silent_ticks * TICK > outage && outage > 0)
        lose_link(link, "it has not answered for %.1f s (the setting transport.%s.outage)",
                  (double)outage / (1000 * MILLISECOND), driver.name);
    else if (contact->silent_ticks % TICKS_BETWEEN_QUESTIONS == 1 && has_room_for_question(link))
        owe(link, contact->awaits_dismissal ? FAREWELL : QUESTION);
}

__attribute__((noinline)) void keep_time(struct keel_transport *transport)
{
    int64_t now = time_now();
    struct keel_link *link;

    if (now - transport->last_tick < TICK)
        return;

    int64_t outage = services->number_setting(services, "outage");
    transport->last_tick = now;
    transport->ticks_since_drain++;
    SLIST_FOREACH (link, &transport->all_links, entry)
        tick(link, outage);
}

void fabric_drain(struct keel_transport *transport)
{
    struct keel_link *link;

    transport->ticks_since_drain = 0;
    SLIST_FOREACH (link, &transport->all_links, entry) {
        if (needs_farewell(link) && !has_left_peer(link)) {
            link->contact.awaits_dismissal = true;
            owe(link, FAREWELL);
        }
    }
    send_owed_signals(transport);
}

bool fabric_is_drained(struct keel_transport *transport)
{
    bool has_grace = transport->ticks_since_drain < TICKS_OF_GRACE;
    const struct keel_link *link;

    SLIST_FOREACH (link, &transport->all_links, entry) {
        bool has_last_words = link->contact.owed || link->parcels > 0;

        if (!link->loss && (link->contact.awaits_dismissal || (has_last_words && has_grace)))
            return false;
    }
    return true;
}
