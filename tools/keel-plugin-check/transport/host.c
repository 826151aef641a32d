#include "transport/host.h"

#include "engine/bell.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TICKET_LIMIT 1024

/* More than any sensible buffer holds. */
#define DELIVERY_LIMIT 50000

struct address {
    size_t size;
    unsigned char bytes[KEEL_ADDRESS_LIMIT];
};

struct bench bench;

static struct address *addresses;
static unsigned char door_secrets[RANK_LIMIT][KEEL_SECRET_SIZE];
static bool has_card[RANK_LIMIT];

static struct keel_ticket tickets[TICKET_LIMIT];
static size_t tickets_used;
static size_t tickets_pending;

static bool is_in_progress;
static bool is_in_upcall;
static unsigned upcalls;

static struct keel_process name_of(int rank)
{
    return bench.ranks_are_jobs ? (struct keel_process){job->id + (uint64_t)rank, 0}
                                : (struct keel_process){job->id, rank};
}

/* -1 if there is no such process. */
static int rank_of(struct keel_process process)
{
    for (int rank = 0; rank < job->size; rank++)
        if (name_of(rank).job == process.job && name_of(rank).rank == process.rank)
            return rank;
    return -1;
}

static const unsigned char *secret_for(struct keel_process process)
{
    int rank = rank_of(process);

    if (rank < 0)
        return NULL;
    if (!bench.ranks_are_jobs || rank == job->rank)
        return job->secret;
    return has_card[rank] ? door_secrets[rank] : NULL;
}

static struct keel_peer *peer_for(struct keel_process process)
{
    int rank = rank_of(process);

    expect(rank >= 0, "it asks for rank %d of job %#llx, and there is no such process",
           process.rank, (unsigned long long)process.job);
    return &bench.peers[rank];
}

static bool is_among(const void *pointer, const void *array, size_t count, size_t size)
{
    uintptr_t offset = (uintptr_t)pointer - (uintptr_t)array;

    return offset < count * size && offset % size == 0;
}

static void check_peer(const struct keel_peer *peer, const char *upcall)
{
    expect(is_among(peer, bench.peers, (size_t)job->size, sizeof *peer),
           "it calls %s with a peer that the host's `peer` never gave", upcall);
}

static void begin_upcall(const char *upcall)
{
    expect(is_in_progress, "it calls %s outside progress", upcall);
    expect(!is_in_upcall, "it calls %s from an operation that an upcall called", upcall);
    expect(++upcalls <= DELIVERY_LIMIT, "one call of progress has made %d upcalls, and goes on",
           DELIVERY_LIMIT);
    is_in_upcall = true;
}

static bool deliver(struct keel_peer *from, uint32_t label, struct keel_header header,
                    const void *payload, size_t size)
{
    begin_upcall("deliver");
    check_peer(from, "deliver");
    expect(!from->place || from->place == payload,
           "it has been given a place, but delivers the next packet from elsewhere");
    verify_packet(from, label, header, payload, size);

    if (bench.on_packet) {
        bench.on_packet(from);
        verify_payload(from, header, payload, size);
    }

    free(from->place);
    from->place = NULL;
    is_in_upcall = false;
    return !bench.is_sated;
}

/* Every other packet gets one. */
static void *place(struct keel_peer *from, uint32_t label, struct keel_header header, size_t size)
{
    (void)label;
    (void)header;
    begin_upcall("place");
    check_peer(from, "place");
    expect(!bench.traits.unordered, "it calls place, but is unordered");
    expect(!from->place, "it calls place again before it has delivered that packet");

    is_in_upcall = false;
    return from->place = from->received % 2 ? malloc(size) : NULL;
}

static void complete(struct keel_ticket *ticket)
{
    begin_upcall("complete");
    expect(is_among(ticket, tickets, tickets_used, sizeof *ticket),
           "it completes a ticket that it was never given");
    expect(ticket->is_pending, "it completes a ticket twice, or after a result of KEEL_DONE");

    ticket->is_pending = false;
    tickets_pending--;
    ticket->on_end(ticket);
    is_in_upcall = false;
}

static void give_up(struct keel_peer *peer, const char *reason)
{
    expect(reason && *reason, "it calls fail, and gives no reason");
    expect(peer, "it gives up on all peers: %s", reason);
    check_peer(peer, "fail");
    expect(peer->may_be_lost, "it gives up on rank %d: %s", peer->rank, reason);
    peer->is_lost = true;
}

static void part(struct keel_peer *peer)
{
    check_peer(peer, "part");
    expect(bench.ranks_are_jobs, "it calls part for rank %d, which is of the same job", peer->rank);
    expect(peer->may_be_lost, "it calls part for a process that has not ended");
    peer->is_lost = true;
}

static void check_pair(bool has_one, const char *one, bool has_other, const char *other)
{
    expect(has_one == has_other, "it has %s, but not %s", has_one ? one : other,
           has_one ? other : one);
}

void load_transport(void)
{
    const struct keel_transport_operations *given = load_plugin();
    struct keel_transport_operations *table = &bench.operations;

    memcpy(table, given, MIN(given->size, sizeof *table));
    check_pair(table->reserve, "reserve", table->commit, "commit");
    check_pair(table->bulk_receive, "bulk_receive", table->bulk_send, "bulk_send");
    check_pair(table->expose, "expose", table->get, "get");
    expect(table->expose || !table->put, "it has put, but not expose");
    expect(table->expose || !table->conceal, "it has conceal, but not expose");
}

static void check_traits(const struct keel_transport_traits *traits)
{
    expect(traits->size == sizeof *traits, "open has changed the size of the traits");
    expect(traits->payload_limit >= KEEL_LEAST_PAYLOAD,
           "payload_limit is %zu, below KEEL_LEAST_PAYLOAD", traits->payload_limit);
    expect(traits->whole_size <= traits->payload_limit, "whole_size is above payload_limit");
    expect(traits->address_size > 0 && traits->address_size <= KEEL_ADDRESS_LIMIT,
           "address_size is %zu, not from 1 to KEEL_ADDRESS_LIMIT", traits->address_size);
    expect(traits->descriptor == -1 || fcntl(traits->descriptor, F_GETFD) >= 0,
           "its descriptor, %d, is not open", traits->descriptor);
}

void open_transport(void)
{
    static struct keel_transport_host host = {
        .size = sizeof host,
        .node = &bench.node,
        .secret = secret_for,
        .peer = peer_for,
        .deliver = deliver,
        .complete = complete,
        .fail = give_up,
        .part = part,
        .is_named = true,
        .place = place,
    };
    struct keel_error error = {""};

    join_job();
    expect(bells_open(job->arena, &bench.node, &error), "%s", error.text);
    load_transport();

    for (int rank = 0; rank < job->size; rank++) {
        bench.peers[rank].rank = rank;
        fill_bytes(door_secrets[rank], KEEL_SECRET_SIZE, scramble(job->id, (uint64_t)rank));
        for (int index = 0; index < KEEL_SECRET_SIZE; index++)
            door_secrets[rank][index] ^= job->secret[index];
    }
    host.self = name_of(job->rank);
    bench.traits = (struct keel_transport_traits){.size = sizeof bench.traits, .descriptor = -1};

    doing("opening the transport");
    const char *outer = enter("open");
    bench.transport = bench.operations.open(&host, &bench.traits, &error);
    leave(outer);

    expect(bench.transport || *error.text, "open fails, and gives no reason");
    expect(bench.transport, "open fails: %s", error.text);
    check_traits(&bench.traits);
    watch_signals();

    if (bench.ranks_are_jobs)
        host.door_secret = door_secrets[job->rank];
    meet(NULL);
    bench.node.crowded = job->crowding == KEEL_SHORT_OF_CORES;
}

void begin(void)
{
    open_transport();

    struct address own = {.size = bench.traits.address_size};

    memcpy(own.bytes, bench.traits.address, own.size);
    addresses = pool_values(&own, sizeof own, NULL);
}

void finish(void)
{
    settle();
    meet(spin);

    for (int rank = 0; rank < job->size; rank++)
        bench.peers[rank].may_be_lost = bench.ranks_are_jobs;
    drain();
}

struct keel_peer *neighbour(int distance)
{
    return &bench.peers[(job->rank + job->size + distance) % job->size];
}

/* The address is the plugin's only for the call. */
struct keel_link *try_connect(const struct keel_peer *peer)
{
    size_t size = addresses[peer->rank].size;
    void *address = memcpy(allocate(size), addresses[peer->rank].bytes, size);

    has_card[peer->rank] = true;
    const char *outer = enter("connect");
    struct keel_link *link =
        bench.operations.connect(bench.transport, name_of(peer->rank), address, size);
    leave(outer);

    explicit_bzero(address, size);
    free(address);
    return link;
}

struct keel_link *link_to(struct keel_peer *peer)
{
    if (!peer->link && !(peer->link = try_connect(peer)))
        skip("it does not reach rank %d from rank %d", peer->rank, job->rank);
    return peer->link;
}

bool progress(void)
{
    const char *outer = enter("progress");

    upcalls = 0;
    is_in_progress = true;
    bool has_moved = bench.operations.progress(bench.transport);
    is_in_progress = false;
    leave(outer);

    expect(has_moved || upcalls == 0, "progress made an upcall, but says that it did nothing");
    return has_moved;
}

static bool is_drained(void *unused)
{
    const char *outer = enter("is_drained");
    bool result = !bench.operations.is_drained || bench.operations.is_drained(bench.transport);

    (void)unused;
    leave(outer);
    return result;
}

void drain(void)
{
    doing("waiting for is_drained");
    const char *outer = enter("drain");

    if (bench.operations.drain)
        bench.operations.drain(bench.transport);
    leave(outer);
    await(is_drained, NULL);
}

struct keel_ticket *new_ticket(void (*on_end)(struct keel_ticket *ticket), void *subject)
{
    expect(tickets_used < TICKET_LIMIT, "the check has run out of tickets");
    tickets[tickets_used] = (struct keel_ticket){.on_end = on_end, .subject = subject};
    return &tickets[tickets_used++];
}

void follow_ticket(struct keel_ticket *ticket, enum keel_result result, const char *function)
{
    expect(result == KEEL_DONE || result == KEEL_PENDING, "%s gives %s", function,
           result == KEEL_RETRY    ? "KEEL_RETRY"
           : result == KEEL_FAILED ? "KEEL_FAILED"
                                   : "no keel_result");

    ticket->is_pending = result == KEEL_PENDING;
    tickets_pending += ticket->is_pending;
    if (result == KEEL_DONE)
        ticket->on_end(ticket);
}

static bool has_no_tickets(void *unused)
{
    (void)unused;
    return tickets_pending == 0;
}

void await_tickets(void)
{
    doing("waiting for transfers to be completed");
    await(has_no_tickets, NULL);
}
