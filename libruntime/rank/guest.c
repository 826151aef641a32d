#include "rank/guest.h"

#include "rank/values.h"

#include <keel/core/log.h>
#include <keel/core/plugins.h>

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define IDENTITY_KEY "runtime.identity"
#define ADDRESS_KEY "runtime.arena"

/* What rank 0 draws for the job. */
struct identity {
    uint64_t job;
    unsigned char secret[KEEL_SECRET_SIZE];
};

/* The one value that is waited for before there is a store. */
static struct {
    void *value;
    size_t size;
    bool is_awaited;
    bool is_good;
} wanted;

static void take_answer(int rank, const char *key, const void *value, size_t size)
{
    if (!wanted.is_awaited) {
        take_fetched_value(rank, key, value, size);
        return;
    }

    wanted.is_awaited = false;
    wanted.is_good = value && size == wanted.size;
    if (wanted.is_good)
        memcpy(wanted.value, value, size);
}

static bool fetch_now(const struct keel_exchange *exchange, int rank, const char *key, void *value,
                      size_t size, struct keel_error *error)
{
    wanted.value = value;
    wanted.size = size;
    wanted.is_awaited = true;
    if (!exchange->fetch(rank, key, error))
        return false;

    while (wanted.is_awaited) {
        poll(&(struct pollfd){.fd = exchange->descriptor(), .events = POLLIN}, 1, -1);
        exchange->progress();
    }
    return wanted.is_good ||
           keel_fail(error, "rank %d has not published \"%s\"; does it use this Keel?", rank, key);
}

static enum keel_result try_plugin(const struct keel_candidate *candidate,
                                   struct keel_membership *membership,
                                   const struct keel_exchange **exchange, struct keel_error *error)
{
    const struct keel_kvs *kvs = keel_load_plugin(candidate, error);

    if (!kvs && candidate->requested)
        return KEEL_FAILED;
    if (!kvs)
        keel_notice("%s", error->text);
    if (!kvs || !kvs->exchange)
        return KEEL_RETRY;

    enum keel_result result = kvs->exchange->join(membership, take_answer, error);
    if (result == KEEL_DONE) {
        keel_log("kvs", KEEL_LOG_DEBUG, "rank %d has joined through \"%s\"", membership->rank,
                 candidate->name);
        *exchange = kvs->exchange;
    }
    return result;
}

static bool publish_identity(const struct keel_exchange *exchange, struct keel_error *error)
{
    struct identity identity;

    if (getentropy(&identity, sizeof identity) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));
    return exchange->publish(IDENTITY_KEY, &identity, sizeof identity, error);
}

static bool learn_identity(const struct keel_exchange *exchange, struct keel_membership *membership,
                           struct keel_error *error)
{
    struct identity identity;

    if (!fetch_now(exchange, 0, IDENTITY_KEY, &identity, sizeof identity, error))
        return false;

    membership->job = identity.job;
    memcpy(membership->secret, identity.secret, sizeof identity.secret);
    return true;
}

static bool settle_in(const struct keel_exchange *exchange, struct keel_membership *membership,
                      struct seating *seating, struct keel_error *error)
{
    struct handout handout = {0};
    int leader = membership->rank;

    for (int rank = membership->job_size - 1; rank >= 0; rank--) {
        if (membership->node_of[rank] == membership->node_of[membership->rank]) {
            leader = rank;
            handout.local_size++;
        }
    }

    bool leads = leader == membership->rank;
    if (leads && !(open_handout(&handout, error) &&
                   exchange->publish(ADDRESS_KEY, handout.address, sizeof handout.address, error)))
        return false;
    if (membership->rank == 0 && !publish_identity(exchange, error))
        return false;
    if (!exchange->fence(error) || !learn_identity(exchange, membership, error))
        return false;

    if (leads)
        membership->arena_file = hand_out_arena(&handout, seating, error);
    else if (fetch_now(exchange, leader, ADDRESS_KEY, handout.address, sizeof handout.address,
                       error))
        membership->arena_file = collect_arena(&handout, seating, error);
    return membership->arena_file >= 0;
}

enum keel_result join_as_guest(struct keel_membership *membership,
                               const struct keel_exchange **exchange, struct seating *seating,
                               struct keel_error *error)
{
    enum keel_result result = KEEL_RETRY;
    const struct keel_candidate *candidates;
    size_t count;

    if (!keel_select_plugins("kvs", &candidates, &count, error))
        return KEEL_FAILED;

    for (size_t index = 0; index < count && result == KEEL_RETRY; index++)
        result = try_plugin(&candidates[index], membership, exchange, error);

    if (result != KEEL_DONE || membership->arena_file >= 0)
        return result;
    return settle_in(*exchange, membership, seating, error) ? KEEL_DONE : KEEL_FAILED;
}
