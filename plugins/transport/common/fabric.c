/* A fabric transport's table: opening, links and progress. */
#include "parts.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* So many rounds without work pass between looks at the clock. */
#define ROUNDS_BETWEEN_CLOCKS 256

const struct keel_host *services;

void *allocate_pages(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    return aligned_alloc(page, roundup(size, page));
}

sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

/* Libraries install signal handlers as they open, and start threads that would take signals. */
static bool open_in_silence(struct keel_transport *transport, struct keel_error *error)
{
    struct sigaction actions[NSIG];
    bool is_known[NSIG];
    sigset_t before = block_signals();

    for (int number = 1; number < NSIG; number++)
        is_known[number] = sigaction(number, NULL, &actions[number]) == 0;

    bool opened = driver.open(transport, error);

    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;

        if (is_known[number] && sigaction(number, NULL, &now) == 0 &&
            now.sa_handler != actions[number].sa_handler)
            sigaction(number, &actions[number], NULL);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return opened;
}

static void fabric_close(struct keel_transport *transport)
{
    struct keel_link *link;

    SLIST_FOREACH (link, &transport->all_links, entry) {
        if (link->is_attached && driver.detach)
            driver.detach(link);
    }
    driver.close(transport);

    while ((link = SLIST_FIRST(&transport->all_links))) {
        SLIST_REMOVE_HEAD(&transport->all_links, entry);
        free(link->address);
        free(link->loss);
        free(link);
    }
    free(transport->links);
    free(transport->buffers);
    free(transport->parcels);
    free(transport->slots);
    free(transport);
}

static struct keel_transport *fabric_open(const struct keel_transport_host *host,
                                          struct keel_transport_traits *traits,
                                          struct keel_error *error)
{
    if (host->self.rank >= RANK_LIMIT) {
        keel_fail(error, "it serves at most %d ranks", RANK_LIMIT);
        return NULL;
    }

    struct keel_transport *transport = allocate_pages(driver.transport_size);
    if (!transport) {
        keel_fail(error, "out of memory");
        return NULL;
    }

    memset(transport, 0, driver.transport_size);
    transport->host = host;
    transport->mask = (uint32_t)(host->self.job ^ host->self.job >> 32) & INT32_MAX;
    transport->traits = *traits;
    STAILQ_INIT(&transport->waiting_transfers);
    if (!open_in_silence(transport, error)) {
        fabric_close(transport);
        return NULL;
    }

    *traits = transport->traits;
    traits->payload_limit = traits->whole_size = transport->packet_size - sizeof(struct frame);
    traits->needs_polling = traits->own_job_only = true;
    post_slots(transport);
    return transport;
}

void publish_address(struct keel_transport *transport, const void *address, size_t size)
{
    memcpy(transport->traits.address, address, size);
    transport->traits.address_size = size;
}

static bool make_room_for(struct keel_transport *transport, size_t rank)
{
    size_t before = transport->link_capacity;

    if (rank < before)
        return true;

    struct keel_link **links = reallocarray(transport->links, 2 * rank + 1, sizeof(void *));
    if (!links)
        return false;

    transport->links = links;
    transport->link_capacity = 2 * rank + 1;
    memset(links + before, 0, (transport->link_capacity - before) * sizeof(void *));
    return true;
}

__attribute__((cold)) static struct keel_link *make_link(struct keel_transport *transport, int rank)
{
    struct keel_process process = {transport->host->self.job, rank};

    if (!transport->host->secret(process))
        return NULL;

    struct keel_link *link =
        make_room_for(transport, (size_t)rank) ? calloc(1, driver.link_size) : NULL;
    if (!link) {
        lose_fabric(transport, "out of memory for talking to rank %d", rank);
        return NULL;
    }

    link->transport = transport;
    link->peer = transport->host->peer(process);
    link->rank = rank;
    SLIST_INSERT_HEAD(&transport->all_links, link, entry);
    return transport->links[rank] = link;
}

struct keel_link *link_to(struct keel_transport *transport, int rank)
{
    if ((size_t)rank < transport->link_capacity && transport->links[rank])
        return transport->links[rank];
    return make_link(transport, rank);
}

bool is_address(const struct keel_transport *transport, const void *bytes, size_t size)
{
    return size > 0 && (!driver.reaches || driver.reaches(transport, bytes, size));
}

bool learn_address(struct keel_link *link, const void *address, size_t size)
{
    if (link->address)
        return true;

    link->address = malloc(size);
    if (link->address)
        memcpy(link->address, address, size);
    else
        lose_link(link, "out of memory");
    return link->address;
}

bool attach_link(struct keel_link *link)
{
    if (!link->is_attached && link->address && !link->loss)
        link->is_attached = !driver.attach || driver.attach(link);
    return link->is_attached && !link->loss;
}

static struct keel_link *fabric_connect(struct keel_transport *transport,
                                        struct keel_process process, const void *address,
                                        size_t size)
{
    if (process.job != transport->host->self.job || !is_address(transport, address, size))
        return NULL;

    struct keel_link *link = link_to(transport, process.rank);
    return link && learn_address(link, address, size) ? link : NULL;
}

void operation_ended(struct operation *operation)
{
    if (operation->kind == PARCEL)
        parcel_ended((struct parcel *)operation);
    else
        piece_ended((struct transfer *)operation);
}

__attribute__((flatten)) static bool fabric_progress(struct keel_transport *transport)
{
    bool moved = driver.post ? read_slots(transport) : driver.poll(transport);

    if (!STAILQ_EMPTY(&transport->waiting_transfers))
        moved |= resume_transfers(transport);
    if (!moved && ++transport->idle_rounds % ROUNDS_BETWEEN_CLOCKS == 0)
        keep_time(transport);
    if (transport->has_business)
        send_owed_signals(transport);
    return moved;
}

/* No library promises an event for the end of a refusal. */
static bool fabric_arm(struct keel_transport *transport)
{
    keep_time(transport);

    bool has_refused = transport->has_refused;
    transport->has_refused = false;
    return driver.arm && driver.arm(transport) && !has_refused && !transport->has_business;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static struct keel_transport_operations operations = {
        .size = sizeof operations,
        .open = fabric_open,
        .close = fabric_close,
        .connect = fabric_connect,
        .send = fabric_send,
        .progress = fabric_progress,
        .arm = fabric_arm,
        .drain = fabric_drain,
        .is_drained = fabric_is_drained,
    };
    static struct keel_plugin plugin = {sizeof plugin, "transport", NULL, &operations};

    if (driver.has_bulk) {
        operations.bulk_receive = fabric_bulk_receive;
        operations.bulk_send = fabric_bulk_send;
    }
    if (driver.expose) {
        operations.expose = driver.expose;
        operations.conceal = driver.conceal;
        operations.get = fabric_get;
        operations.put = fabric_put;
    }

    services = host;
    plugin.name = driver.name;
    return &plugin;
}
