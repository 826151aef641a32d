/* Packets that can be verified by themselves. The header's first word has the packet's number and
 * size. All else follows from that word and from the two ranks. */
#include "transport/host.h"

#include <stdlib.h>
#include <string.h>

struct posting {
    struct keel_peer *peer;
    size_t size;
    uint32_t flags;
    enum keel_result result;
};

struct expectation {
    const struct keel_peer *from;
    uint32_t total;
};

static uint64_t seed_of(int from, int to, uint64_t first_word)
{
    return scramble(first_word, (uint64_t)from * RANK_LIMIT + (uint64_t)to);
}

static uint32_t label_of(struct keel_header header)
{
    return (uint32_t)header.words[1] & ~KEEL_MORE;
}

static struct keel_header next_header(const struct keel_peer *peer, size_t size)
{
    uint64_t first_word = (uint64_t)size << 32 | peer->sent;

    return (struct keel_header){{first_word, seed_of(job->rank, peer->rank, first_word)}};
}

enum keel_result offer(struct keel_peer *peer, size_t size, uint32_t flags)
{
    static char *buffer;
    struct keel_link *link = link_to(peer);
    struct keel_header header = next_header(peer, size);

    if (!buffer)
        buffer = allocate(bench.traits.payload_limit + 8);

    char *payload = buffer + peer->sent % 8;

    fill_bytes(payload, size, header.words[1]);
    const char *outer = enter("send");
    enum keel_result result =
        bench.operations.send(link, label_of(header) | flags, header, size ? payload : NULL, size);
    leave(outer);
    memset(payload, 0, size);

    expect(result == KEEL_DONE || result == KEEL_PENDING || result == KEEL_RETRY,
           "send gives none of KEEL_DONE, KEEL_PENDING and KEEL_RETRY");
    peer->sent += result != KEEL_RETRY;
    return result;
}

void *reserve(struct keel_peer *peer, size_t *size)
{
    struct keel_link *link = link_to(peer);
    size_t asked = *size;

    const char *outer = enter("reserve");
    void *room = bench.operations.reserve(link, size);
    leave(outer);

    expect(!room || (*size > 0 && *size <= asked), "reserve turns a size of %zu into %zu", asked,
           *size);
    return room;
}

enum keel_result offer_in_place(struct keel_peer *peer, size_t size, uint32_t flags)
{
    void *room = reserve(peer, &size);

    if (!room)
        return KEEL_RETRY;

    struct keel_header header = next_header(peer, size);

    fill_bytes(room, size, header.words[1]);
    const char *outer = enter("commit");
    enum keel_result result =
        bench.operations.commit(peer->link, label_of(header) | flags, header, size);
    leave(outer);

    expect(result == KEEL_DONE || result == KEEL_PENDING, "commit refuses a packet");
    peer->sent++;
    return result;
}

static bool is_posted(void *subject)
{
    struct posting *posting = subject;

    posting->result = offer(posting->peer, posting->size, posting->flags);
    if (posting->result == KEEL_RETRY && posting->size > KEEL_LEAST_PAYLOAD &&
        bench.operations.reserve)
        posting->result = offer_in_place(posting->peer, posting->size, posting->flags);
    return posting->result != KEEL_RETRY;
}

enum keel_result post(struct keel_peer *peer, size_t size, uint32_t flags)
{
    struct posting posting = {peer, size, flags, KEEL_RETRY};

    doing("sending packet %u, of %zu bytes, to rank %d", peer->sent, size, peer->rank);
    await(is_posted, &posting);
    return posting.result;
}

void verify_payload(const struct keel_peer *from, struct keel_header header, const void *payload,
                    size_t size)
{
    size_t place = first_wrong_byte(payload, size, header.words[1]);

    expect(place == size, "packet %u from rank %d, of %zu bytes, is wrong at byte %zu",
           (uint32_t)header.words[0], from->rank, size, place);
}

static void note_arrival(struct keel_peer *from, uint32_t number)
{
    if (!from->has_arrived)
        from->has_arrived = allocate(PACKET_LIMIT * sizeof(bool));

    expect(!from->has_arrived[number], "packet %u from rank %d arrives twice", number, from->rank);
    expect(bench.traits.unordered || number == from->received,
           "packet %u from rank %d arrives before packet %u, and the transport is not `unordered`",
           number, from->rank, from->received);

    from->has_arrived[number] = true;
    from->received++;
}

void verify_packet(struct keel_peer *from, uint32_t label, struct keel_header header,
                   const void *payload, size_t size)
{
    uint32_t number = (uint32_t)header.words[0];
    size_t size_sent = header.words[0] >> 32;

    expect(header.words[1] == seed_of(from->rank, job->rank, header.words[0]) &&
               number < PACKET_LIMIT,
           "a packet from rank %d has a damaged header, or is not from that rank to this one",
           from->rank);
    expect(!(label & KEEL_MORE), "it delivers a label with KEEL_MORE in it");
    expect(label == label_of(header), "a packet's label was %#x, and arrives as %#x",
           label_of(header), label);
    expect(size == size_sent, "a payload of %zu bytes arrives with %zu", size_sent, size);

    verify_payload(from, header, payload, size);
    note_arrival(from, number);
}

static bool is_met(void *subject)
{
    const struct expectation *expectation = subject;

    doing("waiting for packets from rank %d, of which %u of %u have come", expectation->from->rank,
          expectation->from->received, expectation->total);
    return expectation->from->received >= expectation->total;
}

void await_packets(struct keel_peer *from, uint32_t total)
{
    await(is_met, &(struct expectation){from, total});
}

void settle(void)
{
    uint32_t sent[RANK_LIMIT] = {0};
    enum manner manner = bench.manner;

    for (int rank = 0; rank < job->size; rank++)
        sent[rank] = bench.peers[rank].sent;

    uint32_t(*totals)[RANK_LIMIT] = pool_values(sent, sizeof sent, spin);

    bench.manner = SPINNING;
    for (int rank = 0; rank < job->size; rank++)
        await_packets(&bench.peers[rank], totals[rank][job->rank]);
    bench.manner = manner;

    free(totals);
    meet(spin);
}

void greet(void)
{
    post(neighbour(1), 0, 0);
    post(neighbour(-1), 0, 0);
    settle();
}
