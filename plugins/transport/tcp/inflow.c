/* The incoming stream: from bytes, in pieces of any size, to packets and bulk transfers. */
#include "tcp.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/uio.h>

/* The peer hears what has arrived with every frame that goes its way, and at least this often. */
#define REPORT_EVERY (2 * PAYLOAD_LIMIT)

enum keel_result tcp_bulk_receive(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    struct bulk_receive *bulk = malloc(sizeof *bulk);

    if (!bulk)
        return KEEL_FAILED;

    *bulk = (struct bulk_receive){.id = id, .buffer = *buffer, .ticket = ticket};
    TAILQ_INSERT_TAIL(&link->in.bulks, bulk, entry);
    return KEEL_PENDING;
}

static void expect(struct inflow *in, int stage, void *to, size_t size)
{
    in->stage = stage;
    in->to = to;
    in->missing = size;
}

static void deliver(struct keel_link *link, const void *payload)
{
    const struct frame *frame = &link->in.frame;

    link->in.stage = BETWEEN_FRAMES;
    link->transport->host->deliver(link->peer, frame->label, frame->header, payload, frame->size);
}

static void end_payload(struct keel_link *link)
{
    deliver(link, link->in.payload);
    if (link->in.owns_payload)
        free(link->in.payload);
    link->in.payload = NULL;
}

static void end_bulk(struct keel_link *link)
{
    struct keel_ticket *ticket = link->in.bulk->ticket;

    TAILQ_REMOVE(&link->in.bulks, link->in.bulk, entry);
    free(link->in.bulk);
    link->in.stage = BETWEEN_FRAMES;
    link->in.owes_report = true;
    link->transport->host->complete(ticket);
}

/* They come in the order in which they were asked for, so the search is short. */
static bool begin_bulk(struct inflow *in)
{
    TAILQ_FOREACH (in->bulk, &in->bulks, entry)
        if (in->bulk->id == in->frame.header.words[0])
            break;

    if (!in->bulk || in->bulk->buffer.size != in->frame.header.words[1])
        return false;
    expect(in, IN_BULK, in->bulk->buffer.address, in->bulk->buffer.size);
    return true;
}

/* A payload that is all there is delivered from where it lies. */
static bool begin_packet(struct keel_link *link, const char **bytes, size_t available)
{
    struct inflow *in = &link->in;
    size_t size = in->frame.size;

    if (size > PAYLOAD_LIMIT)
        return false;

    if (size <= available) {
        deliver(link, *bytes);
        *bytes += size;
        return true;
    }

    in->payload = link->transport->host->place(link->peer, in->frame.label, in->frame.header, size);
    in->owns_payload = !in->payload;
    if (in->owns_payload)
        in->payload = malloc(size);
    expect(in, IN_PAYLOAD, in->payload, size);
    return in->payload;
}

static bool end_header(struct keel_link *link, const char **bytes, size_t available)
{
    struct inflow *in = &link->in;

    if (in->frame.received > link->out.written)
        return false;

    in->stage = BETWEEN_FRAMES;
    acknowledge(link, in->frame.received);

    switch (in->frame.kind) {
    case FRAME_PACKET:
        link->may_be_gone = false;
        return begin_packet(link, bytes, available);
    case FRAME_BULK:
        return begin_bulk(in);
    case FRAME_FAREWELL:
        link->may_be_gone = in->owes_report = true;
        return true;
    default:
        return in->frame.kind == FRAME_ACK;
    }
}

bool take_bytes(struct keel_link *link, const char *bytes, size_t size)
{
    struct inflow *in = &link->in;
    const char *end = bytes + size;

    while (bytes < end || (in->stage != BETWEEN_FRAMES && in->missing == 0)) {
        if (in->stage == BETWEEN_FRAMES)
            expect(in, IN_HEADER, &in->frame, sizeof in->frame);

        size_t taken = MIN(in->missing, (size_t)(end - bytes));
        in->to = mempcpy(in->to, bytes, taken);
        in->missing -= taken;
        bytes += taken;

        if (in->missing > 0)
            break;
        if (in->stage == IN_PAYLOAD)
            end_payload(link);
        else if (in->stage == IN_BULK)
            end_bulk(link);
        else if (!end_header(link, &bytes, (size_t)(end - bytes)))
            return false;
    }
    return true;
}

/* Reads the rest of what is unfinished straight into its place, and what follows into staging. */
bool read_in(struct keel_link *link)
{
    struct inflow *in = &link->in;
    char *staging = link->transport->staging;
    size_t direct = in->stage == BETWEEN_FRAMES ? 0 : in->missing;
    struct iovec vectors[] = {{in->to, direct}, {staging, STAGING_SIZE}};
    int socket = link->connection.descriptor;

    if (socket < 0)
        return false;

    ssize_t count = direct ? readv(socket, vectors, 2) : recv(socket, staging, STAGING_SIZE, 0);
    if (count < 0 && errno == EAGAIN)
        return false;
    if (count <= 0) {
        link_break(link, count < 0 ? errno : 0);
        return true;
    }

    in->received += (uint64_t)count;
    if ((direct = MIN(direct, (size_t)count)) > 0) {
        in->to += direct;
        in->missing -= direct;
    }

    if (!take_bytes(link, staging, (size_t)count - direct))
        link_fail(link, "what it sent makes no sense, or there is no memory for it");
    else if (in->owes_report ||
             (in->received - in->reported >= REPORT_EVERY && in->stage != IN_BULK))
        send_signal(link, FRAME_ACK);
    return true;
}
