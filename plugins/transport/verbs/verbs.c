/* Sends, RDMA and completions. */
#include "verbs.h"

#include <string.h>

#define COMPLETIONS_PER_ROUND 16

static bool verbs_reaches(const struct keel_transport *transport, const void *address, size_t size)
{
    struct verbs_address other;

    if (size != sizeof other)
        return false;

    memcpy(&other, address, size);
    return other.link_layer == ((const struct verbs *)transport)->address.link_layer;
}

static enum keel_result submit(struct operation *operation, struct ibv_send_wr *request)
{
    struct verbs_link *link = (struct verbs_link *)operation->link;
    struct ibv_send_wr *refused;

    if (!link->can_send) {
        keep_calling(link);
        return KEEL_RETRY;
    }

    request->wr_id = (uintptr_t)operation;
    request->num_sge = 1;

    int failure = ibv_post_send(link->queue_pair, request, &refused);
    return failure ? lose_link(&link->base, "ibv_post_send: %s", strerror(failure)) : KEEL_PENDING;
}

static enum keel_result verbs_transmit(struct parcel *parcel)
{
    const struct verbs_link *link = (struct verbs_link *)parcel->operation.link;
    struct ibv_sge bytes = {(uintptr_t)parcel->frame, (uint32_t)parcel->size,
                            verbs_of(&link->base)->buffers->lkey};
    struct ibv_send_wr request = {
        .sg_list = &bytes,
        .opcode = IBV_WR_SEND,
        .send_flags = parcel->size <= link->inline_size ? IBV_SEND_INLINE : 0,
    };

    return submit(&parcel->operation, &request);
}

/* A buffer that is only sent from may be read-only. */
static void verbs_expose(struct keel_link *link, const struct keel_buffer *buffer,
                         struct keel_key *key)
{
    struct ibv_pd *domain = verbs_of(link)->domain;
    struct ibv_mr *region =
        ibv_reg_mr(domain, buffer->address, buffer->size,
                   IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_LOCAL_WRITE);

    if (!region)
        region = ibv_reg_mr(domain, buffer->address, buffer->size, IBV_ACCESS_REMOTE_READ);
    if (region)
        write_key(key, (struct region_key){(uintptr_t)buffer->address, region->rkey, region});
}

static void verbs_conceal(struct keel_link *link, const struct keel_key *key)
{
    (void)link;
    ibv_dereg_mr(read_key(key).region);
}

static bool verbs_prepare(struct transfer *transfer, size_t size)
{
    unsigned access = transfer->way == GET ? IBV_ACCESS_LOCAL_WRITE : 0;

    transfer->handle =
        ibv_reg_mr(verbs_of(transfer->operation.link)->domain, transfer->address, size, access);
    return transfer->handle;
}

static void verbs_release(struct transfer *transfer)
{
    ibv_dereg_mr(transfer->handle);
}

static void count_transfer(struct keel_link *link, int change)
{
    ((struct verbs_link *)link)->transfers += change;
    verbs_of(link)->transfers += change;
}

static enum keel_result verbs_move(struct transfer *transfer)
{
    struct keel_link *link = transfer->operation.link;
    struct region_key key = read_key(&transfer->key);
    struct ibv_sge bytes = {(uintptr_t)transfer->address, (uint32_t)transfer->piece,
                            ((struct ibv_mr *)transfer->handle)->lkey};
    struct ibv_send_wr request = {
        .sg_list = &bytes,
        .opcode = transfer->way == GET ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE,
        .wr.rdma = {key.base + transfer->place, (uint32_t)key.key},
    };

    if (((struct verbs_link *)link)->transfers == TRANSFERS_PER_LINK ||
        verbs_of(link)->transfers == TRANSFERS)
        return KEEL_RETRY;

    enum keel_result result = submit(&transfer->operation, &request);
    if (result == KEEL_PENDING)
        count_transfer(link, 1);
    return result;
}

/* A connection that fails flushes the slot that it was filling, and its sender hears why. */
static void slot_ended(struct verbs *verbs, struct slot *slot, const struct ibv_wc *completion)
{
    if (completion->status == IBV_WC_SUCCESS)
        frame_arrived(&verbs->base, slot->frame, completion->byte_len);
    else if (completion->status != IBV_WC_WR_FLUSH_ERR)
        lose_fabric(&verbs->base, "a receive has failed: %s",
                    ibv_wc_status_str(completion->status));

    int failure = post_slot(verbs, slot);
    if (failure)
        lose_fabric(&verbs->base, "ibv_post_srq_recv: %s", strerror(failure));
}

static void hear(struct verbs *verbs, const struct ibv_wc *completion)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct operation *operation = (struct operation *)(uintptr_t)completion->wr_id;

    if (completion->qp_num == verbs->address.caller) {
        call_ended(verbs, completion);
    } else if (operation->kind == SLOT) {
        slot_ended(verbs, (struct slot *)operation, completion);
    } else {
        if (completion->status != IBV_WC_SUCCESS)
            lose_link(operation->link, "%s", ibv_wc_status_str(completion->status));
        if (operation->kind == TRANSFER)
            count_transfer(operation->link, -1);
        operation_ended(operation);
    }
}

static bool verbs_poll(struct keel_transport *transport)
{
    struct verbs *verbs = (struct verbs *)transport;
    struct ibv_wc completions[COMPLETIONS_PER_ROUND];
    int count = ibv_poll_cq(verbs->completions, COMPLETIONS_PER_ROUND, completions);

    if (count < 0)
        lose_fabric(transport, "ibv_poll_cq has failed");
    for (int i = 0; i < count; i++)
        hear(verbs, &completions[i]);
    return count > 0;
}

/* Failures that no completion reports. */
static void hear_adapter(struct verbs *verbs)
{
    struct ibv_async_event event;

    while (ibv_get_async_event(verbs->context, &event) == 0) {
        enum ibv_event_type type = event.event_type;

        ibv_ack_async_event(&event);
        if (type == IBV_EVENT_DEVICE_FATAL || type == IBV_EVENT_CQ_ERR || type == IBV_EVENT_SRQ_ERR)
            lose_fabric(&verbs->base, "%s", ibv_event_type_str(type));
        else
            services->log(services, KEEL_LOG_INFO, "the adapter says: %s",
                          ibv_event_type_str(type));
    }
}

static bool verbs_arm(struct keel_transport *transport)
{
    struct verbs *verbs = (struct verbs *)transport;
    struct ibv_cq *queue;
    void *context;

    hear_adapter(verbs);
    while (ibv_get_cq_event(verbs->channel, &queue, &context) == 0)
        ibv_ack_cq_events(queue, 1);
    return ibv_req_notify_cq(verbs->completions, false) == 0;
}

const struct driver driver = {
    .name = "verbs",
    .transport_size = sizeof(struct verbs),
    .link_size = sizeof(struct verbs_link),
    .open = verbs_open,
    .close = verbs_close,
    .reaches = verbs_reaches,
    .attach = verbs_attach,
    .detach = verbs_detach,
    .transmit = verbs_transmit,
    .move = verbs_move,
    .poll = verbs_poll,
    .arm = verbs_arm,
    .expose = verbs_expose,
    .conceal = verbs_conceal,
    .prepare = verbs_prepare,
    .release = verbs_release,
};
