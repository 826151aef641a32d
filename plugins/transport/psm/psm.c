/* The driver for PSM2. Packets and bulk both go through its matched queue. */
#include "../common/fabric.h"

#include <psm2.h>
#include <psm2_mq.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* The longest message that PSM2 sends unasked on all its devices. */
#define PACKET_SIZE 16000
#define SLOTS 16

/* Fewer packets than fill a peer's queue in shared memory. */
#define WINDOW 96

#define COMPLETIONS_PER_ROUND 16

struct psm {
    struct keel_transport base;
    psm2_ep_t endpoint;
    psm2_mq_t queue;

    /* PSM2 connects only by waiting for the peer. So a thread does that, and has the library to
     * itself meanwhile. */
    struct {
        struct psm_link *link;
        pthread_t thread;
        psm2_error_t code;
    } dialing;
};

struct psm_link {
    struct keel_link base;
    psm2_epaddr_t address;
    bool is_connected;
};

/* The library's last word on a failure, which says more than its code. */
static char complaint[PSM2_ERRSTRING_MAXLEN];
static psm2_error_t code_of_complaint;

static psm2_error_t note_complaint(psm2_ep_t endpoint, const psm2_error_t code, const char *text,
                                   psm2_error_token_t token)
{
    (void)endpoint;
    (void)token;
    snprintf(complaint, sizeof complaint, "%s", text);
    code_of_complaint = code;
    return code;
}

static const char *reason_for(psm2_error_t code)
{
    return code == code_of_complaint && *complaint ? complaint : psm2_error_get_string(code);
}

static bool check(psm2_error_t code, const char *call, struct keel_error *error)
{
    return code == PSM2_OK || keel_fail(error, "%s: %s", call, reason_for(code));
}

static bool open_endpoint(struct psm *psm, struct keel_error *error)
{
    struct psm2_ep_open_opts options;
    psm2_uuid_t job = {0};
    psm2_epid_t id;

    memcpy(job, &psm->base.host->self.job, sizeof psm->base.host->self.job);
    psm2_ep_open_opts_get_defaults(&options);
    options.affinity = PSM2_EP_OPEN_AFFINITY_SKIP;
    if (!check(psm2_ep_open(job, &options, &psm->endpoint, &id), "psm2_ep_open", error))
        return false;

    publish_address(&psm->base, &id, sizeof id);
    return true;
}

static bool psm_open(struct keel_transport *transport, struct keel_error *error)
{
    struct psm *psm = (struct psm *)transport;
    int major = PSM2_VERNO_MAJOR;
    int minor = PSM2_VERNO_MINOR;

    transport->packet_size = PACKET_SIZE;
    transport->slot_count = SLOTS;
    transport->piece_limit = (size_t)1 << 30;
    transport->traits.eager_limit = 64000;

    psm2_error_register_handler(NULL, note_complaint);
    return check(psm2_init(&major, &minor), "psm2_init", error) && open_endpoint(psm, error) &&
           check(psm2_mq_init(psm->endpoint, PSM2_MQ_ORDERMASK_ALL, NULL, 0, &psm->queue),
                 "psm2_mq_init", error) &&
           make_buffers(transport, error);
}

/* The library itself stays, since it could not start again. */
static void psm_close(struct keel_transport *transport)
{
    struct psm *psm = (struct psm *)transport;

    if (psm->dialing.link)
        pthread_join(psm->dialing.thread, NULL);
    if (psm->queue)
        psm2_mq_finalize(psm->queue);
    if (psm->endpoint)
        psm2_ep_close(psm->endpoint, PSM2_EP_CLOSE_FORCE, -1);
}

static bool psm_reaches(const struct keel_transport *transport, const void *address, size_t size)
{
    (void)address;
    return size == transport->traits.address_size;
}

static void *dial(void *argument)
{
    struct psm *psm = argument;
    psm2_error_t code_of_peer;

    psm->dialing.code =
        psm2_ep_connect(psm->endpoint, 1, psm->dialing.link->base.address, NULL, &code_of_peer,
                        &psm->dialing.link->address, services->number_setting(services, "outage"));
    return NULL;
}

/* Whether the library is free for calls, after waiting for at most so many nanoseconds. */
__attribute__((cold, noinline)) static bool has_dialed(struct psm *psm, long patience)
{
    struct psm_link *link = psm->dialing.link;
    struct timespec end;

    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec = MIN(end.tv_nsec + patience, 1000 * MILLISECOND - 1);
    if (pthread_timedjoin_np(psm->dialing.thread, NULL, &end) != 0)
        return false;

    psm->dialing.link = NULL;
    link->is_connected = psm->dialing.code == PSM2_OK;
    if (!link->is_connected)
        lose_link(&link->base, "psm2_ep_connect: %s", reason_for(psm->dialing.code));
    return true;
}

static bool is_free(struct keel_transport *transport)
{
    struct psm *psm = (struct psm *)transport;

    return !psm->dialing.link || has_dialed(psm, 0);
}

__attribute__((cold, noinline)) static bool start_dialing(struct psm_link *link)
{
    struct psm *psm = (struct psm *)link->base.transport;

    if (link->base.loss)
        return false;

    sigset_t before = block_signals();
    psm->dialing.link = link;
    int failure = pthread_create(&psm->dialing.thread, NULL, dial, psm);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (failure) {
        psm->dialing.link = NULL;
        lose_link(&link->base, "cannot start a thread: %s", strerror(failure));
    }
    return !failure && has_dialed(psm, MILLISECOND) && link->is_connected;
}

/* psm2_mq_send would wait for the peer, so a send is begun and then tested. */
static enum keel_result send_tagged(struct operation *operation, uint64_t tag, const void *bytes,
                                    size_t size)
{
    struct psm_link *link = (struct psm_link *)operation->link;
    struct keel_transport *transport = link->base.transport;
    psm2_mq_status_t status;
    psm2_mq_req_t request;

    if (!is_free(transport) || (!link->is_connected && !start_dialing(link)))
        return KEEL_RETRY;

    psm2_error_t code = psm2_mq_isend(((struct psm *)transport)->queue, link->address, 0, tag,
                                      bytes, (uint32_t)size, operation, &request);

    if (code != PSM2_OK)
        return lose_link(&link->base, "psm2_mq_isend: %s", reason_for(code));
    if (psm2_mq_test(&request, &status) != PSM2_OK)
        return KEEL_PENDING;
    if (status.error_code != PSM2_OK)
        return lose_link(&link->base, "%s", reason_for(status.error_code));
    return KEEL_DONE;
}

static enum keel_result psm_transmit(struct parcel *parcel)
{
    return send_tagged(&parcel->operation, tag_of_parcel(parcel), &parcel->frame->header,
                       parcel->size - TAG_SIZE);
}

static bool receive_tagged(struct keel_transport *transport, struct operation *operation,
                           uint64_t tag, uint64_t mask, void *room, size_t size)
{
    psm2_mq_req_t request;

    if (!is_free(transport))
        return false;

    psm2_error_t code = psm2_mq_irecv(((struct psm *)transport)->queue, tag, mask, 0, room,
                                      (uint32_t)size, operation, &request);

    if (code != PSM2_OK)
        lose_fabric(transport, "psm2_mq_irecv: %s", reason_for(code));
    return true;
}

static bool psm_post(struct keel_transport *transport, struct slot *slot)
{
    return receive_tagged(transport, &slot->operation, 0, BULK_TAG, &slot->frame->header,
                          PACKET_SIZE - TAG_SIZE);
}

static enum keel_result psm_move(struct transfer *transfer)
{
    struct operation *operation = &transfer->operation;
    uint64_t tag = tag_of_bulk(transfer);

    if (transfer->way == BULK_SEND)
        return send_tagged(operation, tag, transfer->address, transfer->piece);

    bool is_posted = receive_tagged(operation->link->transport, operation, tag, UINT64_MAX,
                                    transfer->address, transfer->piece);
    return is_posted ? KEEL_PENDING : KEEL_RETRY;
}

static void hear(struct keel_transport *transport, const psm2_mq_status_t *status)
{
    struct operation *operation = status->context;

    if (status->error_code != PSM2_OK && operation->kind == SLOT)
        lose_fabric(transport, "a receive has failed: %s", reason_for(status->error_code));
    else if (status->error_code != PSM2_OK)
        lose_link(operation->link, "%s", reason_for(status->error_code));

    if (operation->kind == SLOT)
        fill_tagged_slot((struct slot *)operation, status->msg_tag, status->nbytes);
    else
        operation_ended(operation);
}

/* To look beyond a packet would poll the devices again, and delay it. */
static bool psm_poll(struct keel_transport *transport)
{
    for (int count = 0; count < COMPLETIONS_PER_ROUND; count++) {
        psm2_mq_status_t status;
        psm2_mq_req_t request;

        if (!is_free(transport))
            return count > 0;

        psm2_error_t code = psm2_mq_ipeek(((struct psm *)transport)->queue, &request, NULL);

        if (code != PSM2_OK) {
            if (code != PSM2_MQ_NO_COMPLETIONS)
                lose_fabric(transport, "psm2_mq_ipeek: %s", reason_for(code));
            return count > 0;
        }

        psm2_mq_test(&request, &status);
        bool is_packet = ((struct operation *)status.context)->kind == SLOT;
        hear(transport, &status);
        if (is_packet)
            break;
    }
    return true;
}

const struct driver driver = {
    .name = "psm",
    .transport_size = sizeof(struct psm),
    .link_size = sizeof(struct psm_link),
    .open = psm_open,
    .close = psm_close,
    .reaches = psm_reaches,
    .transmit = psm_transmit,
    .move = psm_move,
    .post = psm_post,
    .poll = psm_poll,
    .window = WINDOW,
    .has_bulk = true,
};
