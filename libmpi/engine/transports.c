#include "engine/transports.h"

#include "engine/deliver.h"
#include "engine/engine.h"
#include "engine/helper.h"
#include "engine/loopback.h"
#include "engine/observation.h"
#include "engine/passport.h"
#include "engine/sleep.h"
#include "error/error.h"

#include <keel/core/log.h>
#include <keel/core/plugins.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define KEY_SIZE 96

/* Best first. The loopback joins them, to be polled, when this process first sends to itself. */
static struct transport *transports[TRANSPORT_LIMIT];
static size_t transport_count;

static atomic_bool needs_polling;

/* The one for other jobs; NULL until they are expected. */
static struct transport *door;

static const unsigned char *secret_for(struct keel_process process)
{
    if (process.job == engine_job->id)
        return process.rank >= 0 && process.rank < engine_job->size ? engine_job->secret : NULL;

    const struct card *card = foreign_card(process);
    return card ? card->secret : NULL;
}

static struct keel_peer *peer_for(struct keel_process process)
{
    return (struct keel_peer *)peer_of(process_named(process));
}

static void end_transfer(struct keel_ticket *ticket)
{
    ticket->end(ticket);
}

static void give_up_on(struct keel_peer *peer, const char *reason)
{
    if (!peer)
        fatal("%s", reason);

    int process = ((struct peer *)peer)->process;
    if (!process_is_foreign(process))
        fatal("lost contact with rank %d: %s", process, reason);
    foreign_lose(process, reason);
}

static void part_from(struct keel_peer *peer)
{
    foreign_part(((struct peer *)peer)->process);
}

static struct keel_transport_host host = {
    .size = sizeof host,
    .node = &engine_node,
    .secret = secret_for,
    .peer = peer_for,
    .deliver = deliver,
    .place = deliver_place,
    .complete = end_transfer,
    .fail = give_up_on,
    .part = part_from,
};

static uint64_t id_of(const char *name)
{
    uint64_t id = 0;

    while (*name)
        id = id * 131 + (unsigned char)*name++;
    return id;
}

static void name_address(char key[KEY_SIZE], const struct transport *transport)
{
    snprintf(key, KEY_SIZE, "transport.%s", transport->name);
}

/* The loader has seen to the required ones. */
static bool check_operations(const struct keel_transport_operations *table,
                             struct keel_error *error)
{
    if (!table->reserve == !table->commit && !table->bulk_receive == !table->bulk_send &&
        !table->expose == !table->get)
        return true;
    return keel_fail(error,
                     "its table has half of a pair of operations; ask its author to mend it");
}

static bool check_traits(struct transport *transport, struct keel_error *error)
{
    const struct keel_transport_traits *traits = &transport->traits;

    if (traits->payload_limit < KEEL_LEAST_PAYLOAD || traits->whole_size > traits->payload_limit ||
        traits->address_size == 0 || traits->address_size > KEEL_ADDRESS_LIMIT)
        return keel_fail(error, "its limits are impossible; ask its author for a working one");

    if (!transport->operations.reserve && !(transport->bounce = malloc(traits->payload_limit)))
        return keel_fail(error, "out of memory");
    return true;
}

static bool start(struct transport *transport, struct keel_error *error)
{
    if (!check_operations(&transport->operations, error))
        return false;

    transport->state = transport->operations.open(&host, &transport->traits, error);
    if (!transport->state)
        return false;
    if (check_traits(transport, error))
        return true;

    transport->operations.close(transport->state);
    return false;
}

static struct transport *open_transport(const char *name,
                                        const struct keel_transport_operations *operations,
                                        struct keel_error *error)
{
    struct keel_error cause = {"out of memory"};
    struct transport *transport = calloc(1, sizeof *transport);

    if (transport) {
        memcpy(&transport->operations, operations, MIN(operations->size, sizeof *operations));
        transport->traits.size = sizeof transport->traits;
        transport->traits.descriptor = -1;
        transport->name = name;
        transport->id = id_of(name);
        if (start(transport, &cause)) {
            needs_polling |= transport->traits.needs_polling;
            return transports[transport_count++] = transport;
        }
    }

    free(transport);
    keel_fail(error, "the transport \"%s\" cannot start: %s", name, cause.text);
    return NULL;
}

/* One that was merely a candidate is skipped if it cannot run. */
static bool open_candidate(const struct keel_candidate *candidate, struct keel_error *error)
{
    host.is_named = candidate->requested;

    const struct keel_transport_operations *operations = keel_load_plugin(candidate, error);
    struct transport *transport =
        operations ? open_transport(candidate->name, operations, error) : NULL;

    if (transport) {
        char key[KEY_SIZE];

        name_address(key, transport);
        return keel_job_publish(key, transport->traits.address, transport->traits.address_size,
                                error);
    }

    if (candidate->requested)
        return false;
    if (operations)
        keel_log("transport", KEEL_LOG_INFO, "%s", error->text);
    else
        keel_notice("%s", error->text);
    return true;
}

static bool has_network(const struct keel_candidate *candidates, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (candidates[i].remote && transports_include(candidates[i].name))
            return true;
    return false;
}

/* The network transport of least priority, which any other process is likeliest to have too. */
static const struct keel_candidate *plainest_network(const struct keel_candidate *candidates,
                                                     size_t count)
{
    while (count > 0 && !candidates[count - 1].remote)
        count--;
    return count > 0 ? &candidates[count - 1] : NULL;
}

/* Unasked, a job on one node loads no network library. Another loads the best that opens, and the
 * plainest, for nodes that lack the best. */
static bool is_wanted(const struct keel_candidate *candidate,
                      const struct keel_candidate *candidates, size_t count)
{
    if (candidate->requested || !candidate->remote)
        return true;
    return engine_job->node_count > 1 &&
           (!has_network(candidates, count) || candidate == plainest_network(candidates, count));
}

static bool is_cut_off(void)
{
    return transport_count == 0 && engine_job->size > 1;
}

/* Whether there are other nodes, and every transport that could reach them has failed. */
static bool has_lost_network(const struct keel_candidate *candidates, size_t count)
{
    return engine_job->node_count > 1 && plainest_network(candidates, count) &&
           !has_network(candidates, count);
}

bool transports_open(struct keel_error *error)
{
    const struct keel_candidate *candidates;
    size_t count;

    host.self = (struct keel_process){engine_job->id, engine_job->rank};
    if (!keel_select_plugins("transport", &candidates, &count, error))
        return false;

    for (size_t i = 0; i < count && transport_count < TRANSPORT_LIMIT - 1; i++)
        if (is_wanted(&candidates[i], candidates, count) && !open_candidate(&candidates[i], error))
            return false;

    /* The error still says why the last one failed. */
    if (has_lost_network(candidates, count))
        return false;

    for (size_t i = 0; i < count && is_cut_off(); i++)
        if (!is_wanted(&candidates[i], candidates, count) && !open_candidate(&candidates[i], error))
            return false;

    return !is_cut_off() || keel_fail(error, "no transport can run, so the ranks cannot talk to "
                                             "each other; keel-info says why");
}

static struct transport *transport_named(const char *name)
{
    for (size_t i = 0; i < transport_count; i++)
        if (strcmp(transports[i]->name, name) == 0)
            return transports[i];
    return NULL;
}

bool transports_include(const char *name)
{
    return transport_named(name);
}

static struct transport *open_late(const struct keel_candidate *candidate, struct keel_error *error)
{
    const struct keel_transport_operations *operations = keel_load_plugin(candidate, error);
    struct transport *transport =
        operations ? open_transport(candidate->name, operations, error) : NULL;

    helper_note_transport();
    sleepers_stir();
    return transport;
}

static bool open_door(struct keel_error *error)
{
    static unsigned char secret[KEEL_SECRET_SIZE];
    const struct keel_candidate *candidates;
    size_t count;

    if (!keel_select_plugins("transport", &candidates, &count, error))
        return false;

    const struct keel_candidate *plainest = plainest_network(candidates, count);
    if (!plainest)
        return keel_fail(error, "that takes a network transport such as tcp; check "
                                "KEEL_TRANSPORT, and see keel-info");
    if (getentropy(secret, sizeof secret) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));

    struct transport *transport = transport_named(plainest->name);
    if (!transport && transport_count >= TRANSPORT_LIMIT - 1)
        return keel_fail(error, "too many transports are open");
    if (!transport && !(transport = open_late(plainest, error)))
        return false;
    if (transport->traits.own_job_only)
        return keel_fail(error, "%s serves only the ranks of one job; add tcp to KEEL_TRANSPORT",
                         transport->name);

    door = transport;
    host.door_secret = secret;
    return true;
}

bool transports_open_door(struct card *card, struct keel_error *error)
{
    if (!door && !open_door(error))
        return false;

    card->transport = door->id;
    card->address_size = (uint32_t)door->traits.address_size;
    memcpy(card->address, door->traits.address, card->address_size);
    memcpy(card->secret, host.door_secret, sizeof card->secret);
    return true;
}

const char *engine_transport_name(int transport)
{
    return (size_t)transport < transport_count ? transports[transport]->name : NULL;
}

static struct keel_link *connect_to_self(struct transport **chosen)
{
    struct keel_error error;

    *chosen = open_transport("loopback", &loopback_operations, &error);
    if (!*chosen)
        fatal("%s", error.text);
    return loopback_operations.connect((*chosen)->state, host.self, NULL, 0);
}

/* A process may be heard from before its card has come. */
static struct keel_link *connect_to_foreigner(struct keel_process name, struct transport **chosen)
{
    const struct card *card = foreign_card(name);

    if (!card)
        return NULL;

    struct keel_link *link =
        door->operations.connect(door->state, name, card->address, card->address_size);
    if (!link)
        fatal("%s does not reach rank %d of another job", door->name, name.rank);

    *chosen = door;
    return link;
}

struct keel_link *transports_connect(int process, struct transport **chosen)
{
    if (process == engine_job->rank)
        return connect_to_self(chosen);
    if (process_is_foreign(process))
        return connect_to_foreigner(process_name(process), chosen);

    for (size_t i = 0; i < transport_count; i++) {
        struct transport *transport = transports[i];
        char address[KEEL_VALUE_LIMIT];
        struct keel_error error;
        char key[KEY_SIZE];
        size_t size;

        name_address(key, transport);
        enum keel_result found = keel_job_lookup(process, key, address, &size, &error);
        if (found == KEEL_FAILED)
            fatal("cannot learn the address of rank %d: %s", process, error.text);
        if (found != KEEL_DONE)
            return NULL;

        struct keel_process name = {engine_job->id, process};
        struct keel_link *link =
            size ? transport->operations.connect(transport->state, name, address, size) : NULL;
        if (link) {
            keel_log("transport", KEEL_LOG_DEBUG, "rank %d is reached through %s", process,
                     transport->name);
            *chosen = transport;
            return link;
        }
    }
    fatal("no transport reaches rank %d; check KEEL_TRANSPORT, and see keel-info", process);
}

/* Costly transports are polled in every round while they have had the latest work. */
bool transports_progress(bool thoroughly)
{
    static bool traffic_is_costly;
    bool moved = false;

    for (size_t i = 0; i < transport_count; i++) {
        const struct transport *transport = transports[i];
        bool costly = transport->traits.costly_progress;

        if ((!costly || thoroughly || traffic_is_costly) &&
            transport->operations.progress(transport->state)) {
            traffic_is_costly = costly;
            moved = true;
        }
    }
    return moved;
}

void transports_drain(void)
{
    for (size_t i = 0; i < transport_count; i++)
        if (transports[i]->operations.drain)
            transports[i]->operations.drain(transports[i]->state);
}

bool transports_are_drained(void)
{
    for (size_t i = 0; i < transport_count; i++)
        if (transports[i]->operations.is_drained &&
            !transports[i]->operations.is_drained(transports[i]->state))
            return false;
    return true;
}

bool transports_arm(void)
{
    bool armed = true;

    for (size_t i = 0; i < transport_count; i++)
        if (!transports[i]->operations.arm || !transports[i]->operations.arm(transports[i]->state))
            armed = false;
    return armed;
}

bool transports_need_polling(void)
{
    return needs_polling;
}

nfds_t transports_list_descriptors(struct pollfd descriptors[TRANSPORT_LIMIT])
{
    nfds_t count = 0;

    for (size_t i = 0; i < transport_count; i++)
        if (transports[i]->traits.descriptor >= 0)
            descriptors[count++] = (struct pollfd){transports[i]->traits.descriptor, POLLIN, 0};
    return count;
}
