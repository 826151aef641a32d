/* Messages, RMA and completions. */
#include "ofi.h"

#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <string.h>

#define COMPLETIONS_PER_ROUND 16

struct ofi_link {
    struct keel_link base;
    fi_addr_t address;
};

static struct ofi *ofi_of(const struct keel_link *link)
{
    return (struct ofi *)link->transport;
}

static bool ofi_reaches(const struct keel_transport *transport, const void *address, size_t size)
{
    size_t provider_size = offsetof(struct ofi_address, name);

    return size > provider_size && memcmp(address, transport->traits.address, provider_size) == 0;
}

static bool ofi_attach(struct keel_link *link)
{
    const char *name = (char *)link->address + offsetof(struct ofi_address, name);
    int result = fi_av_insert(ofi_of(link)->addresses, name, 1, &((struct ofi_link *)link)->address,
                              0, NULL);

    if (result != 1)
        lose_link(link, "fi_av_insert: %s", fi_strerror(result < 0 ? -result : FI_EADDRNOTAVAIL));
    return result == 1;
}

static enum keel_result outcome(struct keel_link *link, ssize_t result, const char *call,
                                enum keel_result success)
{
    if (result == 0)
        return success;
    if (result == -FI_EAGAIN)
        return KEEL_RETRY;
    return lose_link(link, "%s: %s", call, fi_strerror((int)-result));
}

static enum keel_result ofi_transmit(struct parcel *parcel)
{
    struct keel_link *link = parcel->operation.link;
    const struct ofi *ofi = ofi_of(link);
    fi_addr_t address = ((struct ofi_link *)link)->address;

    if (parcel->size <= ofi->inject_size && !(parcel->frame->label & SIGNAL))
        return outcome(link, fi_inject(ofi->endpoint, parcel->frame, parcel->size, address),
                       "fi_inject", KEEL_DONE);

    return outcome(
        link, fi_send(ofi->endpoint, parcel->frame, parcel->size, ofi->descriptor, address, parcel),
        "fi_send", KEEL_PENDING);
}

static bool ofi_post(struct keel_transport *transport, struct slot *slot)
{
    const struct ofi *ofi = (struct ofi *)transport;
    ssize_t result = fi_recv(ofi->endpoint, slot->frame, transport->packet_size, ofi->descriptor,
                             FI_ADDR_UNSPEC, slot);

    if (result != 0 && result != -FI_EAGAIN)
        lose_fabric(transport, "fi_recv: %s", fi_strerror((int)-result));
    return result == 0;
}

/* A buffer that is only sent from may be read-only. */
static void ofi_expose(struct keel_link *link, const struct keel_buffer *buffer,
                       struct keel_key *key)
{
    struct ofi *ofi = ofi_of(link);
    bool is_virtual = ofi->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR;
    struct fid_mr *region;

    if (!(ofi->info->caps & FI_RMA) ||
        (ofi_register(ofi, buffer->address, buffer->size, FI_REMOTE_READ | FI_REMOTE_WRITE,
                      &region) &&
         ofi_register(ofi, buffer->address, buffer->size, FI_REMOTE_READ, &region)))
        return;

    write_key(key, (struct region_key){is_virtual ? (uintptr_t)buffer->address : 0,
                                       fi_mr_key(region), region});
}

static void ofi_conceal(struct keel_link *link, const struct keel_key *key)
{
    (void)link;
    fi_close(read_key(key).region);
}

static bool ofi_prepare(struct transfer *transfer, size_t size)
{
    struct ofi *ofi = ofi_of(transfer->operation.link);
    uint64_t access = transfer->way == GET ? FI_READ : FI_WRITE;
    struct fid_mr *region = NULL;
    bool ready = !(ofi->info->domain_attr->mr_mode & FI_MR_LOCAL) ||
                 ofi_register(ofi, transfer->address, size, access, &region) == 0;

    transfer->handle = region;
    return ready;
}

static void ofi_release(struct transfer *transfer)
{
    if (transfer->handle)
        fi_close(transfer->handle);
}

static enum keel_result ofi_move(struct transfer *transfer)
{
    struct keel_link *link = transfer->operation.link;
    struct fid_ep *endpoint = ofi_of(link)->endpoint;
    struct region_key key = read_key(&transfer->key);
    void *descriptor = transfer->handle ? fi_mr_desc(transfer->handle) : NULL;
    struct fi_msg_rma message = {
        .msg_iov = &(struct iovec){transfer->address, transfer->piece},
        .desc = &descriptor,
        .iov_count = 1,
        .addr = ((struct ofi_link *)link)->address,
        .rma_iov = &(struct fi_rma_iov){key.base + transfer->place, transfer->piece, key.key},
        .rma_iov_count = 1,
        .context = transfer,
    };

    if (transfer->way == GET)
        return outcome(link, fi_readmsg(endpoint, &message, FI_COMPLETION), "fi_readmsg",
                       KEEL_PENDING);
    return outcome(link, fi_writemsg(endpoint, &message, FI_COMPLETION | FI_DELIVERY_COMPLETE),
                   "fi_writemsg", KEEL_PENDING);
}

/* A failed injection names no peer. If it may be harmless, it is left to the peer's silence. */
__attribute__((cold, noinline)) static void hear_failure(struct ofi *ofi, ssize_t result)
{
    struct fi_cq_err_entry entry = {0};
    char detail[128] = "";

    if (result != -FI_EAVAIL) {
        lose_fabric(&ofi->base, "fi_cq_read: %s", fi_strerror((int)-result));
        return;
    }
    if (fi_cq_readerr(ofi->queue, &entry, 0) != 1)
        return;

    struct operation *operation = entry.op_context;
    const char *provider = ofi->info->fabric_attr->prov_name;
    const char *said =
        fi_cq_strerror(ofi->queue, entry.prov_errno, entry.err_data, detail, sizeof detail);

    if (!operation && !(entry.flags & FI_RMA) && some_peer_may_have_ended(&ofi->base)) {
        services->log(services, KEEL_LOG_INFO, "a send has failed: %s", fi_strerror(entry.err));
    } else if (!operation || operation->kind == SLOT) {
        lose_fabric(&ofi->base, "%s (%s says: %s)", fi_strerror(entry.err), provider, said);
    } else {
        lose_link(operation->link, "%s (%s says: %s)", fi_strerror(entry.err), provider, said);
        operation_ended(operation);
    }
}

static bool ofi_poll(struct keel_transport *transport)
{
    struct ofi *ofi = (struct ofi *)transport;
    struct fi_cq_msg_entry entries[COMPLETIONS_PER_ROUND];
    ssize_t count = fi_cq_read(ofi->queue, entries, COMPLETIONS_PER_ROUND);

    if (count == -FI_EAGAIN)
        return false;
    if (count < 0)
        hear_failure(ofi, count);

    for (ssize_t i = 0; i < count; i++) {
        struct operation *operation = entries[i].op_context;

        if (operation->kind == SLOT)
            fill_slot((struct slot *)operation, entries[i].len);
        else
            operation_ended(operation);
    }
    return count != 0;
}

static bool ofi_arm(struct keel_transport *transport)
{
    const struct ofi *ofi = (struct ofi *)transport;
    struct fid *queue = &ofi->queue->fid;

    return transport->traits.descriptor >= 0 && fi_trywait(ofi->fabric, &queue, 1) == FI_SUCCESS;
}

const struct driver driver = {
    .name = "ofi",
    .transport_size = sizeof(struct ofi),
    .link_size = sizeof(struct ofi_link),
    .open = ofi_open,
    .close = ofi_close,
    .reaches = ofi_reaches,
    .attach = ofi_attach,
    .transmit = ofi_transmit,
    .move = ofi_move,
    .post = ofi_post,
    .poll = ofi_poll,
    .arm = ofi_arm,
    .expose = ofi_expose,
    .conceal = ofi_conceal,
    .prepare = ofi_prepare,
    .release = ofi_release,
};
