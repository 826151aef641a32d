/* Buffers that move in place. A registration lasts for one transfer: nothing tells the transport
 * when the user frees memory, so none could safely be kept. */
#include "parts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The sender's rank, and as much of the id as there is room for. */
uint64_t tag_of_bulk(const struct transfer *transfer)
{
    const struct keel_link *link = transfer->operation.link;
    int sender = transfer->way == BULK_SEND ? link->transport->host->self.rank : link->rank;
    uint64_t ids = BULK_TAG / RANK_LIMIT;

    return BULK_TAG | (uint64_t)sender * ids | transfer->place % ids;
}

void write_key(struct keel_key *key, struct region_key contents)
{
    key->access = KEEL_ACCESS_DEVICE;
    key->size = sizeof contents;
    memcpy(key->bytes, &contents, sizeof contents);
}

struct region_key read_key(const struct keel_key *key)
{
    struct region_key contents;

    memcpy(&contents, key->bytes, sizeof contents);
    return contents;
}

static bool is_one_sided(const struct transfer *transfer)
{
    return transfer->way == GET || transfer->way == PUT;
}

static void step_past_piece(struct transfer *transfer)
{
    transfer->address += transfer->piece;
    transfer->left -= transfer->piece;
    if (is_one_sided(transfer))
        transfer->place += transfer->piece;
}

static void discard(struct transfer *transfer)
{
    if (is_one_sided(transfer))
        driver.release(transfer);
    transfer->operation.link->transfers--;
    free(transfer);
}

/* Goes on as far as it can. True if all has moved; a transfer on a lost link never ends. */
static bool advance(struct transfer *transfer)
{
    struct keel_link *link = transfer->operation.link;

    while (transfer->left > 0 && attach_link(link)) {
        transfer->piece = MIN(transfer->left, link->transport->piece_limit);

        enum keel_result result = driver.move(transfer);
        if (result == KEEL_RETRY) {
            link->transport->has_refused = true;
            STAILQ_INSERT_TAIL(&link->transport->waiting_transfers, transfer, entry);
        }
        if (result != KEEL_DONE)
            return false;
        step_past_piece(transfer);
    }
    return !link->loss;
}

static bool resume(struct transfer *transfer)
{
    const struct keel_transport_host *host = transfer->operation.link->transport->host;
    struct keel_ticket *ticket = transfer->ticket;

    if (!advance(transfer))
        return false;

    discard(transfer);
    host->complete(ticket);
    return true;
}

/* That is a sign of life, which matters since the peer's answers may wait behind other pieces. */
void piece_ended(struct transfer *transfer)
{
    transfer->operation.link->contact.silent_ticks = 0;
    step_past_piece(transfer);
    resume(transfer);
}

/* One a round. If it is refused again, it goes to the back. */
bool resume_transfers(struct keel_transport *transport)
{
    struct transfer *transfer = STAILQ_FIRST(&transport->waiting_transfers);

    STAILQ_REMOVE_HEAD(&transport->waiting_transfers, entry);
    return resume(transfer);
}

static enum keel_result begin(struct keel_link *link, int way, const struct keel_buffer *buffer,
                              const struct keel_key *key, uint64_t place,
                              struct keel_ticket *ticket)
{
    struct transfer *transfer = attach_link(link) ? malloc(sizeof *transfer) : NULL;

    if (!transfer)
        return way == BULK_SEND ? lose_link(link, "out of memory") : KEEL_FAILED;

    transfer->operation.kind = TRANSFER;
    transfer->operation.link = link;
    transfer->way = way;
    transfer->address = buffer->address;
    transfer->left = buffer->size;
    transfer->place = place;
    transfer->ticket = ticket;
    if (key)
        memcpy(&transfer->key, key, offsetof(struct keel_key, bytes) + key->size);

    if (key && !driver.prepare(transfer, buffer->size)) {
        free(transfer);
        return KEEL_FAILED;
    }

    link->transfers++;
    if (!advance(transfer))
        return KEEL_PENDING; /* NOLINT(clang-analyzer-unix.Malloc): the driver has it */

    discard(transfer);
    return KEEL_DONE;
}

enum keel_result fabric_bulk_receive(struct keel_link *link, uint64_t id,
                                     const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    return begin(link, BULK_RECEIVE, buffer, NULL, id, ticket);
}

enum keel_result fabric_bulk_send(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    return begin(link, BULK_SEND, buffer, NULL, id, ticket);
}

enum keel_result fabric_get(struct keel_link *link, const struct keel_buffer *to,
                            const struct keel_key *from, size_t offset, struct keel_ticket *ticket)
{
    return begin(link, GET, to, from, offset, ticket);
}

enum keel_result fabric_put(struct keel_link *link, const struct keel_buffer *from,
                            const struct keel_key *to, size_t offset, struct keel_ticket *ticket)
{
    return begin(link, PUT, from, to, offset, ticket);
}
