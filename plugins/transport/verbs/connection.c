/* Connecting two queue pairs. Calls are datagrams, which may be lost, so each end repeats its own
 * until it hears that the other can receive, and answers any from an end that cannot yet send. */
#include "verbs.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#define CALL_KEY 0x4b65656c
#define CALL_INTERVAL (50 * MILLISECOND)

/* Adapters differ in how much they take inline, and cannot be asked. */
#define MOST_INLINE 256

/* Exponents of the standard's: a packet is tried 8 times, half a second apart. A receiver that has
 * no room is asked again after 0.64 ms, for ever. */
#define ACK_TIMEOUT 17
#define RETRIES 7
#define NOT_READY_DELAY 12

static int post_call_room(const struct verbs *verbs, struct call_room *room)
{
    struct ibv_sge part = {(uintptr_t)room, sizeof *room, verbs->call_region->lkey};
    struct ibv_recv_wr request = {.wr_id = (uintptr_t)room, .sg_list = &part, .num_sge = 1};
    struct ibv_recv_wr *refused;

    return ibv_post_recv(verbs->caller, &request, &refused);
}

static int start_caller(struct verbs *verbs)
{
    struct ibv_qp_attr first = {
        .qp_state = IBV_QPS_INIT, .port_num = verbs->port, .qkey = CALL_KEY};
    int failure = ibv_modify_qp(verbs->caller, &first,
                                IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);

    for (size_t i = 0; i < CALLS && !failure; i++)
        failure = post_call_room(verbs, &verbs->calls_in[i]);
    if (!failure)
        failure = ibv_modify_qp(verbs->caller, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RTR},
                                IBV_QP_STATE);
    if (!failure)
        failure = ibv_modify_qp(verbs->caller, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RTS},
                                IBV_QP_STATE | IBV_QP_SQ_PSN);
    return failure;
}

bool open_caller(struct verbs *verbs, struct keel_error *error)
{
    struct ibv_qp_init_attr shape = {
        .send_cq = verbs->completions,
        .recv_cq = verbs->completions,
        .cap = {.max_send_wr = CALLS, .max_recv_wr = CALLS, .max_send_sge = 1, .max_recv_sge = 1},
        .qp_type = IBV_QPT_UD,
        .sq_sig_all = true,
    };

    verbs->call_region = ibv_reg_mr(verbs->domain, verbs, sizeof *verbs, IBV_ACCESS_LOCAL_WRITE);
    verbs->caller = verbs->call_region ? ibv_create_qp(verbs->domain, &shape) : NULL;
    if (!verbs->caller || (errno = start_caller(verbs)))
        return keel_fail(error, "cannot make a datagram queue pair: %s", strerror(errno));

    verbs->address.caller = verbs->caller->qp_num;
    return true;
}

static struct ibv_ah_attr route_to(const struct keel_link *link)
{
    const struct verbs *verbs = verbs_of(link);
    const struct verbs_address *address = link->address;

    return (struct ibv_ah_attr){
        .grh = {.dgid = address->gid, .sgid_index = verbs->gid_index, .hop_limit = 64},
        .is_global = address->link_layer == IBV_LINK_LAYER_ETHERNET ||
                     address->gid.global.subnet_prefix != verbs->address.gid.global.subnet_prefix,
        .dlid = address->lid,
        .port_num = verbs->port,
    };
}

static bool make_queue_pair(struct verbs_link *link)
{
    const struct verbs *verbs = verbs_of(&link->base);

    for (uint32_t size = MOST_INLINE;; size /= 2) {
        struct ibv_qp_init_attr shape = {
            .send_cq = verbs->completions,
            .recv_cq = verbs->completions,
            .srq = verbs->receives,
            .cap = {.max_send_wr = PARCELS_PER_LINK + TRANSFERS_PER_LINK,
                    .max_send_sge = 1,
                    .max_inline_data = size},
            .qp_type = IBV_QPT_RC,
            .sq_sig_all = true,
        };

        link->queue_pair = ibv_create_qp(verbs->domain, &shape);
        link->inline_size = size;
        if (link->queue_pair || size == 0)
            return link->queue_pair;
    }
}

bool verbs_attach(struct keel_link *base)
{
    struct verbs_link *link = (struct verbs_link *)base;
    struct ibv_ah_attr route = route_to(base);

    link->route = ibv_create_ah(verbs_of(base)->domain, &route);
    if (link->route && make_queue_pair(link))
        return true;

    lose_link(base, "%s: %s", link->route ? "ibv_create_qp" : "ibv_create_ah", strerror(errno));
    verbs_detach(base);
    return false;
}

void verbs_detach(struct keel_link *base)
{
    const struct verbs_link *link = (struct verbs_link *)base;

    if (link->queue_pair)
        ibv_destroy_qp(link->queue_pair);
    if (link->route)
        ibv_destroy_ah(link->route);
}

/* One that finds no room is as good as lost. */
static void place_call(struct verbs_link *link)
{
    struct verbs *verbs = verbs_of(&link->base);
    const struct verbs_address *address = link->base.address;
    struct call *call = &verbs->calls_out[verbs->calls_begun % CALLS];
    struct ibv_send_wr *refused;
    struct ibv_send_wr request = {
        .sg_list = &(struct ibv_sge){(uintptr_t)call, sizeof *call, verbs->call_region->lkey},
        .num_sge = 1,
        .opcode = IBV_WR_SEND,
        .wr.ud = {link->route, address->caller, CALL_KEY},
    };

    if (verbs->calls_begun - verbs->calls_ended == CALLS)
        return;

    *call = (struct call){
        .job = verbs->base.host->self.job,
        .address = verbs->address,
        .rank = verbs->base.host->self.rank,
        .queue_pair = link->queue_pair->qp_num,
        .reads = verbs->reads,
        .can_receive = link->can_receive,
        .can_send = link->can_send,
    };
    link->last_call = time_now();

    int failure = ibv_post_send(verbs->caller, &request, &refused);
    if (failure)
        lose_link(&link->base, "ibv_post_send: %s", strerror(failure));
    else
        verbs->calls_begun++;
}

void keep_calling(struct verbs_link *link)
{
    if (time_now() - link->last_call > CALL_INTERVAL)
        place_call(link);
}

static int connect_queue_pair(const struct verbs_link *link, const struct call *call)
{
    const struct verbs *verbs = verbs_of(&link->base);
    struct ibv_qp_attr state = {
        .qp_state = IBV_QPS_INIT,
        .port_num = verbs->port,
        .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
        .ah_attr = route_to(&link->base),
        .path_mtu = MIN(verbs->address.mtu, call->address.mtu),
        .dest_qp_num = call->queue_pair,
        .max_dest_rd_atomic = verbs->reads,
        .min_rnr_timer = NOT_READY_DELAY,
        .timeout = ACK_TIMEOUT,
        .retry_cnt = RETRIES,
        .rnr_retry = RETRIES,
        .max_rd_atomic = MIN(verbs->reads, call->reads),
    };
    int failure =
        ibv_modify_qp(link->queue_pair, &state,
                      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);

    state.qp_state = IBV_QPS_RTR;
    if (!failure)
        failure =
            ibv_modify_qp(link->queue_pair, &state,
                          IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                              IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);

    state.qp_state = IBV_QPS_RTS;
    if (!failure)
        failure = ibv_modify_qp(link->queue_pair, &state,
                                IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                    IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
    return failure;
}

static void hear_call(struct verbs *verbs, const struct call *call)
{
    struct keel_link *base =
        call->job == verbs->base.host->self.job ? link_to(&verbs->base, call->rank) : NULL;
    struct verbs_link *link = (struct verbs_link *)base;

    if (!base || !learn_address(base, &call->address, sizeof call->address) || !attach_link(base))
        return;

    int failure = link->can_receive ? 0 : connect_queue_pair(link, call);
    if (failure) {
        lose_link(base, "ibv_modify_qp: %s", strerror(failure));
        return;
    }

    link->can_receive = true;
    link->can_send |= call->can_receive;
    if (!call->can_send)
        place_call(link);
}

/* Only a call that came in has an id. */
void call_ended(struct verbs *verbs, const struct ibv_wc *completion)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct call_room *room = (struct call_room *)(uintptr_t)completion->wr_id;

    if (completion->status != IBV_WC_SUCCESS) {
        lose_fabric(&verbs->base, "a datagram has failed: %s",
                    ibv_wc_status_str(completion->status));
        return;
    }
    if (!room) {
        verbs->calls_ended++;
        return;
    }

    if (completion->byte_len == sizeof *room)
        hear_call(verbs, &room->call);

    int failure = post_call_room(verbs, room);
    if (failure)
        lose_fabric(&verbs->base, "ibv_post_recv: %s", strerror(failure));
}
