/* The origin's side of operations that the target's engine carries out. */
#include "engine/progress.h"
#include "engine/receive.h"
#include "engine/send.h"
#include "rma/spans.h"

#include <stdlib.h>
#include <sys/param.h>

/* A longer put is a message straight into the window. */
#define BULK_FROM ((size_t)2 << 10)

/* An origin that is this far ahead of its targets waits. */
#define PENDING_LIMIT ((size_t)4 << 20)

/* A send or a receive for a target. */
struct errand {
    union {
        struct completion completion;
        struct send send;
        struct receive receive;
    };
    struct win *win;
    struct target *target;
    struct peer *peer;
    struct request *request;
    struct datatype *type; /* a reference */
    size_t weight;

    /* For an answer that is only part of data with gaps, and so goes to `bytes` first. */
    struct data result;
    size_t offset;

    _Alignas(struct order) char bytes[];
};

static void mark_busy(struct win *win, struct target *target)
{
    if (!target->is_busy)
        SLIST_INSERT_HEAD(&win->busy, target, busy_entry);
    target->is_busy = true;
}

static void end_errand(struct completion *completion)
{
    struct errand *errand = (struct errand *)completion;

    peer_await(errand->peer, -1);
    errand->target->pending--;
    errand->win->pending--;
    errand->win->pending_bytes -= errand->weight;
    if (errand->request && --*(size_t *)errand->request->state == 0)
        complete(&errand->request->completion);

    object_release(errand->type);
    free(errand);
}

static struct errand *errand_new(struct win *win, int rank, struct request *request,
                                 struct datatype *type, size_t room)
{
    struct errand *errand = malloc(sizeof *errand + room);

    if (!errand)
        fatal("out of memory for a one-sided operation");

    errand->completion.notify = end_errand;
    errand->win = win;
    errand->target = &win->targets[rank];
    errand->peer = comm_peer(win->comm, rank);
    errand->request = request;
    errand->type = type ? object_retain(type) : NULL;
    errand->weight = sizeof *errand + room;
    errand->result.type = NULL;

    peer_await(errand->peer, 1);
    errand->target->pending++;
    win->pending++;
    win->pending_bytes += errand->weight;
    if (request)
        ++*(size_t *)request->state;
    return errand;
}

static void send_errand(struct errand *errand, struct envelope envelope, struct data data,
                        bool synchronous)
{
    errand->send.peer = errand->peer;
    errand->send.envelope = envelope;
    errand->send.data = data;
    errand->send.synchronous = synchronous;
    errand->send.urgent = false;
    engine_send(&errand->send);
}

static void send_bytes(struct win *win, int rank, struct envelope envelope, struct data data,
                       bool urgent)
{
    if (engine_send_now(comm_peer(win->comm, rank), envelope, &data, urgent))
        return;

    struct errand *errand = errand_new(win, rank, NULL, NULL, data.size);
    keel_copy(errand->bytes, data.base, data.size);
    send_errand(errand, envelope, data_of_bytes(errand->bytes, data.size), false);
}

void send_copy(struct win *win, int rank, struct envelope envelope, const void *bytes, size_t size)
{
    send_bytes(win, rank, envelope, data_of_bytes(bytes, size), true);
}

static struct order order_of(const struct win *win, enum order_kind kind, int argument)
{
    return (struct order){win->comm->context, .origin = win->comm->rank, .kind = (uint16_t)kind,
                          .argument = (uint16_t)argument};
}

void send_order(struct win *win, int rank, enum order_kind kind, int argument)
{
    struct order order = order_of(win, kind, argument);

    send_copy(win, rank, ORDER_ENVELOPE, &order, sizeof order);
}

static void receive_errand(struct errand *errand, int rank, struct data data,
                           void (*notify)(struct completion *completion))
{
    errand->completion.notify = notify;
    errand->receive.pattern = envelope_in(errand->win, rank, TAG_ANSWER);
    errand->receive.data = data;
    errand->receive.urgent = false;
    engine_receive(&errand->receive);
}

static void take_answer(struct completion *completion)
{
    struct errand *errand = (struct errand *)completion;

    if (errand->result.type)
        data_unpack(&errand->result, errand->offset, errand->bytes, errand->receive.message_size);
    end_errand(completion);
}

static void expect_answer(const struct access *access, size_t offset, size_t size)
{
    struct data result = access->result;
    bool is_staged = result.type && offset > 0;
    struct errand *errand =
        errand_new(access->win, access->rank, access->request, result.type, is_staged ? size : 0);

    if (is_staged) {
        errand->result = result;
        errand->offset = offset;
        result = data_of_bytes(errand->bytes, size);
    } else if (!result.type) {
        result.base += offset;
    }

    result.size = size;
    receive_errand(errand, access->rank, result, take_answer);
}

/* The lock guards the one place in which orders are put together. */
static char *drafting_room(void)
{
    static char *room;

    if (!room && !(room = malloc(ORDER_LIMIT)))
        fatal("out of memory for a one-sided operation");
    return room;
}

static void order_piece(const struct access *access, enum order_kind kind, size_t offset,
                        size_t size)
{
    const struct effect *effect = &access->effect;
    struct order *order = (struct order *)drafting_room();
    struct span *spans = (struct span *)(order + 1);
    bool is_answered = effect->kind != ACCESS_PUT && effect->kind != ACCESS_ACCUMULATE;
    size_t operand_size = effect->kind == ACCESS_SWAP ? 2 * size : size;

    if (kind == ORDER_BULK_PUT || effect->kind == ACCESS_GET || effect->reads_only)
        operand_size = 0;

    *order = order_of(access->win, kind, effect->kind);
    order->size = size;
    order->span_count = (uint32_t)list_spans(&access->target, offset, size, spans);
    if (access->op) {
        order->op = (uint16_t)access->op->object.handle;
        order->basic = (uint16_t)access->basic->object.handle;
    }

    char *operand = (char *)(spans + order->span_count);
    if (operand_size > 0)
        data_pack(&access->operand, offset, operand, operand_size);
    send_bytes(access->win, access->rank, ORDER_ENVELOPE,
               data_of_bytes(order, (size_t)(operand - (char *)order) + operand_size), false);

    /* An answer confirms all orders before it, and a bulk put confirms itself. */
    struct target *target = &access->win->targets[access->rank];
    if (is_answered)
        expect_answer(access, offset, size);
    if (is_answered || kind != ORDER_BULK_PUT)
        target->is_unconfirmed = !is_answered;

    /* Only a flush tells of an access outside the memory that is attached. */
    target->is_unconfirmed |= access->win->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    mark_busy(access->win, target);
}

/* A synchronous send is done only when its bytes are in place. */
static void put_in_bulk(const struct access *access)
{
    struct win *win = access->win;

    order_piece(access, ORDER_BULK_PUT, 0, access->target.size);
    send_errand(errand_new(win, access->rank, access->request, access->operand.type, 0),
                envelope_in(win, win->comm->rank, TAG_BULK), access->operand, true);
}

static size_t piece_size(const struct access *access)
{
    size_t most = access->target.type ? SCATTERED_DATA_LIMIT : ORDER_DATA_LIMIT;

    if (access->effect.kind == ACCESS_GET && !access->target.type)
        return access->target.size;
    return access->op ? most - most % access->effect.reduction.unit : most;
}

static bool is_within_limit(void *win)
{
    return ((struct win *)win)->pending_bytes < PENDING_LIMIT;
}

static void keep_within_limit(struct win *win)
{
    if (!is_within_limit(win))
        engine_wait_until(is_within_limit, win);
}

int access_remotely(const struct access *access)
{
    struct win *win = access->win;
    const struct target *target = &win->targets[access->rank];
    size_t total = access->target.size;

    if (unlikely(window_can_map(win, access->rank)))
        window_map(win, access->rank);
    if (target->is_mapped) {
        access_locally(access, target);
        return MPI_SUCCESS;
    }

    if (access->effect.kind == ACCESS_PUT && !access->target.type && total > BULK_FROM) {
        keep_within_limit(win);
        put_in_bulk(access);
        return MPI_SUCCESS;
    }

    for (size_t offset = 0, most = piece_size(access); offset < total; offset += most) {
        keep_within_limit(win);
        order_piece(access, ORDER_ACCESS, offset, MIN(most, total - offset));
    }
    return MPI_SUCCESS;
}

static void take_confirmation(struct completion *completion)
{
    struct errand *errand = (struct errand *)completion;
    int fault;

    memcpy(&fault, errand->bytes, sizeof fault);
    if (fault)
        errand->win->fault = fault;
    end_errand(completion);
}

static void ask_for_confirmation(struct win *win, struct target *target)
{
    int rank = (int)(target - win->targets);

    if (!target->is_unconfirmed)
        return;

    target->is_unconfirmed = false;
    send_order(win, rank, ORDER_FLUSH, 0);

    struct errand *errand = errand_new(win, rank, NULL, NULL, sizeof(int));
    receive_errand(errand, rank, data_of_bytes(errand->bytes, sizeof(int)), take_confirmation);
}

static bool is_zero(void *count)
{
    return *(size_t *)count == 0;
}

static int wait_for_errands(struct win *win, size_t *pending)
{
    if (*pending > 0)
        engine_wait_until(is_zero, pending);
    else
        engine_flush();

    int fault = win->fault;
    win->fault = MPI_SUCCESS;
    return fault
               ? fail(fault, "an operation reached outside the memory that its target has attached")
               : MPI_SUCCESS;
}

int finish_accesses(struct win *win, int rank, enum completeness completeness)
{
    if (completeness == AT_TARGET)
        ask_for_confirmation(win, &win->targets[rank]);
    return wait_for_errands(win, &win->targets[rank].pending);
}

int finish_all_accesses(struct win *win, enum completeness completeness)
{
    for (struct target *target; completeness == AT_TARGET && (target = SLIST_FIRST(&win->busy));) {
        SLIST_REMOVE_HEAD(&win->busy, busy_entry);
        target->is_busy = false;
        ask_for_confirmation(win, target);
    }
    return wait_for_errands(win, &win->pending);
}
