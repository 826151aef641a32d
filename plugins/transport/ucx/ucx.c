/* Endpoints, and what moves over them. */
#include "ucx.h"

#include <string.h>

struct ucx_link {
    struct keel_link base;
    ucp_ep_h endpoint;
};

static struct ucx *ucx_of(const struct keel_link *link)
{
    return (struct ucx *)link->transport;
}

static ucp_ep_h endpoint_of(const struct keel_link *link)
{
    return ((const struct ucx_link *)link)->endpoint;
}

static void hear_of_failure(void *link, ucp_ep_h endpoint, ucs_status_t status)
{
    (void)endpoint;
    lose_link(link, "%s", ucx_reason(status).text);
}

static bool ucx_attach(struct keel_link *link)
{
    ucp_ep_params_t parameters = {
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = link->address,
        .err_mode = UCP_ERR_HANDLING_MODE_PEER,
        .err_handler = {hear_of_failure, link},
    };
    ucs_status_t status =
        ucp_ep_create(ucx_of(link)->worker, &parameters, &((struct ucx_link *)link)->endpoint);

    if (status != UCS_OK)
        lose_link(link, "ucp_ep_create: %s", ucx_reason(status).text);
    return status == UCS_OK;
}

static void end_request(void *request, ucs_status_t status, void *context)
{
    struct operation *operation = context;

    ucp_request_free(request);
    if (status != UCS_OK)
        lose_link(operation->link, "%s", ucx_reason(status).text);
    operation_ended(operation);
}

static void end_receive(void *request, ucs_status_t status, const ucp_tag_recv_info_t *details,
                        void *context)
{
    (void)details;
    end_request(request, status, context);
}

static enum keel_result outcome(struct keel_link *link, ucs_status_ptr_t request)
{
    if (!request)
        return KEEL_DONE;
    if (!UCS_PTR_IS_ERR(request))
        return KEEL_PENDING;
    return lose_link(link, "%s", ucx_reason(UCS_PTR_STATUS(request)).text);
}

static void report_to(ucp_request_param_t *parameters, struct operation *operation)
{
    parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    parameters->cb.send = end_request;
    parameters->user_data = operation;
}

/* Leaves a request to itself, and ends its operation once all before it has reached the peer. */
static enum keel_result flush_after(struct operation *operation, ucs_status_ptr_t request)
{
    ucp_request_param_t parameters = {0};
    enum keel_result result = outcome(operation->link, request);

    if (result == KEEL_FAILED)
        return result;
    if (result == KEEL_PENDING)
        ucp_request_free(request);

    report_to(&parameters, operation);
    return outcome(operation->link, ucp_ep_flush_nbx(endpoint_of(operation->link), &parameters));
}

static enum keel_result ucx_transmit(struct parcel *parcel)
{
    struct keel_link *link = parcel->operation.link;
    bool is_signal = parcel->frame->label & SIGNAL;
    ucp_request_param_t parameters;

    parameters.op_attr_mask = 0;
    if (!is_signal)
        report_to(&parameters, &parcel->operation);

    ucs_status_ptr_t request =
        ucp_tag_send_nbx(endpoint_of(link), &parcel->frame->header, parcel->size - TAG_SIZE,
                         tag_of_parcel(parcel), &parameters);
    return is_signal ? flush_after(&parcel->operation, request) : outcome(link, request);
}

/* A slot fails only with its sender's endpoint, which tells why, or when it is cancelled. */
static void end_slot(void *request, ucs_status_t status, const ucp_tag_recv_info_t *details,
                     void *slot)
{
    if (status == UCS_OK)
        fill_tagged_slot(slot, details->sender_tag, details->length);
    else
        fill_slot(slot, 0);
    *request_of(slot) = NULL;
    ucp_request_free(request);
}

static bool ucx_post(struct keel_transport *transport, struct slot *slot)
{
    ucp_request_param_t parameters;

    parameters.op_attr_mask =
        UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    parameters.cb.recv = end_slot;
    parameters.user_data = slot;

    ucs_status_ptr_t request =
        ucp_tag_recv_nbx(((struct ucx *)transport)->worker, &slot->frame->header,
                         transport->packet_size - TAG_SIZE, 0, BULK_TAG, &parameters);
    if (UCS_PTR_IS_ERR(request))
        lose_fabric(transport, "ucp_tag_recv_nbx: %s", ucx_reason(UCS_PTR_STATUS(request)).text);
    else if (!slot->is_filled)
        *request_of(slot) = request;
    return true;
}

static enum keel_result ucx_move(struct transfer *transfer)
{
    struct keel_link *link = transfer->operation.link;
    ucp_ep_h endpoint = endpoint_of(link);
    ucp_request_param_t parameters = {0};
    void *address = transfer->address;
    size_t size = transfer->piece;

    if (transfer->way == PUT)
        return flush_after(&transfer->operation,
                           ucp_put_nbx(endpoint, address, size,
                                       read_key(&transfer->key).base + transfer->place,
                                       transfer->handle, &parameters));

    report_to(&parameters, &transfer->operation);
    if (transfer->way == GET)
        return outcome(link, ucp_get_nbx(endpoint, address, size,
                                         read_key(&transfer->key).base + transfer->place,
                                         transfer->handle, &parameters));
    if (transfer->way == BULK_SEND)
        return outcome(
            link, ucp_tag_send_nbx(endpoint, address, size, tag_of_bulk(transfer), &parameters));

    parameters.cb.recv = end_receive;
    return outcome(link, ucp_tag_recv_nbx(ucx_of(link)->worker, address, size,
                                          tag_of_bulk(transfer), UINT64_MAX, &parameters));
}

/* UCX's own key follows the common one. */
static bool pack_key(const struct ucx *ucx, struct region_key own, struct keel_key *key)
{
    void *packed;
    size_t size;

    if (ucp_rkey_pack(ucx->context, own.region, &packed, &size) != UCS_OK)
        return false;

    bool fits = sizeof own + size <= sizeof key->bytes;
    if (fits) {
        write_key(key, own);
        memcpy(key->bytes + key->size, packed, size);
        key->size += (uint32_t)size;
    }
    ucp_rkey_buffer_release(packed);
    return fits;
}

static void ucx_expose(struct keel_link *link, const struct keel_buffer *buffer,
                       struct keel_key *key)
{
    const struct ucx *ucx = ucx_of(link);
    ucp_mem_h region;
    ucp_mem_map_params_t parameters = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
        .address = buffer->address,
        .length = buffer->size,
    };

    if (ucx->has_adapter && ucp_mem_map(ucx->context, &parameters, &region) == UCS_OK &&
        !pack_key(ucx, (struct region_key){(uintptr_t)buffer->address, 0, region}, key))
        ucp_mem_unmap(ucx->context, region);
}

static void ucx_conceal(struct keel_link *link, const struct keel_key *key)
{
    ucp_mem_unmap(ucx_of(link)->context, read_key(key).region);
}

static bool ucx_prepare(struct transfer *transfer, size_t size)
{
    const struct keel_link *link = transfer->operation.link;
    ucp_rkey_h key = NULL;
    bool ready =
        ucx_of(link)->has_adapter &&
        ucp_ep_rkey_unpack(endpoint_of(link), transfer->key.bytes + sizeof(struct region_key),
                           &key) == UCS_OK;

    (void)size;
    transfer->handle = key;
    return ready;
}

static void ucx_release(struct transfer *transfer)
{
    ucp_rkey_destroy(transfer->handle);
}

static bool ucx_poll(struct keel_transport *transport)
{
    return ucp_worker_progress(((struct ucx *)transport)->worker) > 0;
}

static bool ucx_arm(struct keel_transport *transport)
{
    return ucp_worker_arm(((struct ucx *)transport)->worker) == UCS_OK;
}

const struct driver driver = {
    .name = "ucx",
    .transport_size = sizeof(struct ucx),
    .link_size = sizeof(struct ucx_link),
    .open = ucx_open,
    .close = ucx_close,
    .attach = ucx_attach,
    .transmit = ucx_transmit,
    .move = ucx_move,
    .post = ucx_post,
    .poll = ucx_poll,
    .arm = ucx_arm,
    .has_bulk = true,
    .expose = ucx_expose,
    .conceal = ucx_conceal,
    .prepare = ucx_prepare,
    .release = ucx_release,
};
