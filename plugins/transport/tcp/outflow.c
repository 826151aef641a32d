/* The outgoing stream. Packets are copied and bulk sends stay pending until the peer acknowledges
 * them, so that any part can be written again on a new connection. */
#include "tcp.h"

#include <keel/bytes.h>

#include <errno.h>
#include <sys/epoll.h>
#include <sys/param.h>

/* How much a link keeps before it refuses packets: so many pieces that the peer's next report must
 * release one. And how much of a burst it gathers. */
#define KEPT_LIMIT (8 * PAYLOAD_LIMIT)
#define BURST_LIMIT ((size_t)64 << 10)

/* A larger payload is written from where it is, and copied while the peer is reading. */
#define COPY_FIRST_LIMIT ((size_t)4 << 10)

#define VECTOR_LIMIT 32
#define SPARE_LIMIT 16

static const size_t capacities[2] = {(size_t)8 << 10, sizeof(struct frame) + PAYLOAD_LIMIT};

static struct piece *append_piece(struct keel_link *link, struct piece *piece, struct piece model)
{
    if (!piece) {
        link_fail(link, "out of memory");
        return NULL;
    }

    *piece = model;
    piece->start = link->out.end;
    STAILQ_INSERT_TAIL(&link->out.pieces, piece, entry);
    link->out.copied += piece->capacity;
    return link->out.last = piece;
}

/* The last piece, with room for this many bytes more. */
static struct piece *piece_with_room(struct keel_link *link, size_t size)
{
    struct keel_transport *transport = link->transport;
    struct piece *piece = link->out.last;

    if (piece && !piece->ticket && size <= piece->capacity - piece->size)
        return piece;

    bool large = size > capacities[0] / 2;
    if ((piece = STAILQ_FIRST(&transport->spare_pieces[large]))) {
        STAILQ_REMOVE_HEAD(&transport->spare_pieces[large], entry);
        transport->spare_counts[large]--;
    } else {
        piece = malloc(sizeof *piece + capacities[large]);
    }
    return append_piece(
        link, piece,
        (struct piece){.capacity = capacities[large], .bytes = piece ? (char *)(piece + 1) : NULL});
}

static void release(struct keel_link *link, struct piece *piece)
{
    struct keel_transport *transport = link->transport;
    struct keel_ticket *ticket = piece->ticket;
    bool large = piece->capacity == capacities[1];

    link->out.copied -= piece->capacity;
    if (ticket || transport->spare_counts[large] == SPARE_LIMIT) {
        free(piece);
    } else {
        STAILQ_INSERT_HEAD(&transport->spare_pieces[large], piece, entry);
        transport->spare_counts[large]++;
    }

    if (ticket)
        transport->host->complete(ticket);
}

void acknowledge(struct keel_link *link, uint64_t position)
{
    struct outflow *out = &link->out;
    struct piece *piece;

    out->acknowledged = MAX(out->acknowledged, position);
    while ((piece = STAILQ_FIRST(&out->pieces)) && piece->start + piece->size <= position) {
        STAILQ_REMOVE_HEAD(&out->pieces, entry);
        if (piece == out->last)
            out->last = NULL;
        if (piece == out->writing)
            out->writing = NULL;
        release(link, piece);
    }
}

static void append_bytes(struct outflow *out, const void *bytes, size_t size)
{
    keel_copy(out->last->bytes + out->last->size, bytes, size);
    out->last->size += size;
    out->end += size;
}

/* Appends a frame's header, with room behind it for its payload. */
static bool begin_frame(struct keel_link *link, struct frame frame)
{
    if (!piece_with_room(link, sizeof frame + frame.size))
        return false;

    frame.received = link->in.reported = link->in.received;
    link->in.owes_report = false;
    append_bytes(&link->out, &frame, sizeof frame);
    return true;
}

static void set_blocked(struct keel_link *link, bool is_blocked)
{
    if (link->out.is_blocked == is_blocked)
        return;

    link->out.is_blocked = is_blocked;
    if (!watch(link->transport, &link->connection, EPOLLIN | (is_blocked ? EPOLLOUT : 0)))
        link_break(link, errno);
}

/* Lists what is unwritten. */
static size_t gather(struct outflow *out, struct iovec vectors[VECTOR_LIMIT])
{
    size_t count = 0;

    for (struct piece *piece = out->writing ? out->writing : STAILQ_FIRST(&out->pieces);
         piece && count < VECTOR_LIMIT; piece = STAILQ_NEXT(piece, entry)) {
        size_t skip = out->written > piece->start ? out->written - piece->start : 0;

        if (count == 0)
            out->writing = piece;
        if (skip < piece->size)
            vectors[count++] = (struct iovec){piece->bytes + skip, piece->size - skip};
    }
    return count;
}

/* Writes once: what is unwritten, and then bytes that are about to be appended. */
static void write_with(struct keel_link *link, struct iovec coming)
{
    struct outflow *out = &link->out;
    struct iovec vectors[VECTOR_LIMIT + 1];
    struct msghdr message = {.msg_iov = vectors, .msg_iovlen = gather(out, vectors)};
    int socket = link->connection.descriptor;
    ssize_t count = 0;

    if (socket < 0)
        return;

    if (coming.iov_len > 0 && message.msg_iovlen < VECTOR_LIMIT)
        vectors[message.msg_iovlen++] = coming;
    if (message.msg_iovlen == 1)
        count = send(socket, vectors[0].iov_base, vectors[0].iov_len, MSG_NOSIGNAL);
    else if (message.msg_iovlen > 1)
        count = sendmsg(socket, &message, MSG_NOSIGNAL);

    out->latest_burst = link->transport->round;
    if (count < 0 && errno != EAGAIN) {
        link_break(link, errno);
    } else {
        out->written += (uint64_t)MAX(count, 0);
        set_blocked(link, out->written < out->end + coming.iov_len);
    }
}

void write_out(struct keel_link *link)
{
    write_with(link, (struct iovec){0});
}

/* A blocked link goes on when its socket has room. */
static void write_unless_blocked(struct keel_link *link)
{
    if (!link->out.is_blocked)
        write_out(link);
}

bool write_held(struct keel_transport *transport)
{
    bool any = !SLIST_EMPTY(&transport->held);

    for (struct keel_link *link; (link = SLIST_FIRST(&transport->held));) {
        SLIST_REMOVE_HEAD(&transport->held, out.held_entry);
        link->out.is_held = false;
        write_unless_blocked(link);
    }
    return any;
}

static void note_data(struct keel_link *link, size_t coming)
{
    link->out.end_of_data = link->out.end + coming;
    if (link->connection.descriptor < 0 && !link->is_gone)
        dial(link);
}

/* The first packet since the last progress leaves at once; it may be the only one. */
static bool hold(struct keel_link *link, size_t size)
{
    struct outflow *out = &link->out;

    if (out->latest_burst != link->transport->round || out->end + size - out->written > BURST_LIMIT)
        return false;

    if (!out->is_held)
        SLIST_INSERT_HEAD(&link->transport->held, link, out.held_entry);
    return out->is_held = true;
}

enum keel_result tcp_send(struct keel_link *link, uint32_t label, struct keel_header header,
                          const void *payload, size_t size)
{
    struct frame frame = {0, label & ~KEEL_MORE, FRAME_PACKET, (uint32_t)size & 0xffffff, header};

    if (link->is_gone)
        return KEEL_DONE;
    if (link->out.copied > KEPT_LIMIT || !begin_frame(link, frame))
        return KEEL_RETRY;

    note_data(link, size);
    bool is_held = label & KEEL_MORE && hold(link, size);
    bool writes_first = !is_held && size > COPY_FIRST_LIMIT && !link->out.is_blocked;

    if (writes_first)
        write_with(link, (struct iovec){(void *)payload, size});
    append_bytes(&link->out, payload, size);
    if (!writes_first && !is_held)
        write_unless_blocked(link);
    return is_held ? KEEL_PENDING : KEEL_DONE;
}

enum keel_result tcp_bulk_send(struct keel_link *link, uint64_t id,
                               const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    struct piece model = {.size = buffer->size, .bytes = buffer->address, .ticket = ticket};

    if (begin_frame(link, (struct frame){.kind = FRAME_BULK, .header = {{id, buffer->size}}}) &&
        append_piece(link, malloc(sizeof model), model)) {
        link->out.end += buffer->size;
        note_data(link, 0);
        write_unless_blocked(link);
    }
    return KEEL_PENDING;
}

void send_signal(struct keel_link *link, enum frame_kind kind)
{
    if (begin_frame(link, (struct frame){.kind = kind}))
        write_unless_blocked(link);
}
