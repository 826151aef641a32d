/* Reads bytes as the stream of frames on a connection. Wherever the network cuts them, the engine
 * must be given the same, and nothing over the transport's limit. */
#undef NDEBUG
#include "tcp.h"

#include <assert.h>
#include <sys/param.h>

/* Transfer number N has N times this many bytes. */
enum {
    BULKS = 4,
    BULK_STEP = 20
};

/* A digest of all that the engine has been given. */
static uint64_t given;

static void note(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        given = (given ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
}

static bool deliver(struct keel_peer *from, uint32_t label, struct keel_header header,
                    const void *payload, size_t size)
{
    (void)from;
    assert(size <= PAYLOAD_LIMIT);

    note(&label, sizeof label);
    note(&header, sizeof header);
    note(payload, size);
    return true;
}

static void *place(struct keel_peer *from, uint32_t label, struct keel_header header, size_t size)
{
    static char room[PAYLOAD_LIMIT];

    (void)from;
    (void)header;
    assert(size <= sizeof room);
    return label % 2 ? room + sizeof room - size : NULL;
}

struct keel_ticket {
    struct keel_buffer buffer;
};

static struct keel_ticket tickets[BULKS];

static void complete(struct keel_ticket *ticket)
{
    struct keel_buffer *buffer = &ticket->buffer;

    assert(buffer->address);
    note(buffer->address, buffer->size);
    free(buffer->address);
    buffer->address = NULL;
}

static void expect_bulks(struct keel_link *link)
{
    TAILQ_INIT(&link->in.bulks);
    for (size_t id = 0; id < BULKS; id++) {
        struct keel_buffer *buffer = &tickets[id].buffer;

        buffer->size = id * BULK_STEP;
        buffer->address = malloc(MAX(buffer->size, 1));
        assert(tcp_bulk_receive(link, id, buffer, &tickets[id]) == KEEL_PENDING);
    }
}

static void forget(struct inflow *in)
{
    for (struct bulk_receive *bulk = TAILQ_FIRST(&in->bulks), *next; bulk; bulk = next) {
        next = TAILQ_NEXT(bulk, entry);
        free(bulk->buffer.address);
        free(bulk);
    }
    if (in->owns_payload)
        free(in->payload);
}

static uint64_t outcome_in_pieces(const char *bytes, size_t size, size_t piece)
{
    static const struct keel_transport_host host = {
        .deliver = deliver, .complete = complete, .place = place};
    static struct keel_transport transport = {.host = &host};
    struct keel_link link = {.transport = &transport, .out.written = 1000};
    bool makes_sense = true;

    given = 1;
    expect_bulks(&link);
    for (size_t offset = 0; offset < size && makes_sense; offset += piece)
        makes_sense = take_bytes(&link, bytes + offset, MIN(piece, size - offset));

    assert(link.out.acknowledged <= link.out.written);
    note(&makes_sense, sizeof makes_sense);
    forget(&link.in);
    return given;
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    uint64_t whole = outcome_in_pieces((const char *)data, size, size);

    assert(outcome_in_pieces((const char *)data, size, 1) == whole);
    assert(outcome_in_pieces((const char *)data, size, 2 + size % 61) == whole);
    return 0;
}
