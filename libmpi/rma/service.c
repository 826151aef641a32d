/* The target's side of operations: it carries out orders, on whichever thread makes progress. */
#include "engine/progress.h"
#include "engine/receive.h"
#include "engine/send.h"
#include "rma/spans.h"

#include <stdlib.h>
#include <sys/param.h>

/* A longer answer is sent from the window itself. */
#define COPIED_ANSWER_LIMIT ((size_t)4 << 10)

struct desk {
    struct receive receive;
    struct chore chore;
    _Alignas(KEEL_CACHE_LINE) char elements[ORDER_DATA_LIMIT];
    char old[ORDER_DATA_LIMIT];
    char order[ORDER_LIMIT];
};

/* A message straight from or into the window. */
struct transfer {
    union {
        struct completion completion;
        struct send send;
        struct receive receive;
    };
    struct win *win;
};

static struct desk *desk;

static void end_transfer(struct completion *completion)
{
    ((struct transfer *)completion)->win->serving--;
    free(completion);
}

static struct transfer *transfer_new(struct win *win)
{
    struct transfer *transfer = calloc(1, sizeof *transfer);

    if (!transfer)
        fatal("out of memory for a one-sided operation");

    transfer->completion.notify = end_transfer;
    transfer->win = win;
    win->serving++;
    return transfer;
}

static const struct span *spans_of(const struct order *order)
{
    return (const struct span *)(order + 1);
}

static char *first_byte(const struct win *win, const struct order *order)
{
    return (char *)((uintptr_t)win->base + (uintptr_t)spans_of(order)->start);
}

/* The origin has checked any other kind of window. */
static bool is_allowed(struct win *win, const struct order *order)
{
    const struct span *span = spans_of(order);

    for (; win->flavor == MPI_WIN_FLAVOR_DYNAMIC && span < spans_of(order) + order->span_count;
         span++) {
        MPI_Aint reach = (MPI_Aint)(span->count - 1) * span->stride;

        if (!window_has_region(win, (uintptr_t)(span->start + MIN(reach, 0)),
                               (uintptr_t)(span->start + MAX(reach, 0)) + span->size)) {
            win->targets[order->origin].fault = MPI_ERR_RMA_RANGE;
            return false;
        }
    }
    return true;
}

static void answer(struct win *win, const struct order *order, const void *bytes, size_t size)
{
    send_copy(win, order->origin, envelope_in(win, win->comm->rank, TAG_ANSWER), bytes, size);
}

static void answer_from_window(struct win *win, const struct order *order)
{
    struct send *send = &transfer_new(win)->send;

    send->peer = comm_peer(win->comm, order->origin);
    send->envelope = envelope_in(win, win->comm->rank, TAG_ANSWER);
    send->data = data_of_bytes(first_byte(win, order), order->size);
    send->urgent = true;
    engine_send(send);
} /* NOLINT(clang-analyzer-unix.Malloc): end_transfer frees it */

static void receive_into_window(struct win *win, const struct order *order)
{
    size_t size = is_allowed(win, order) ? order->size : 0;
    struct transfer *transfer = transfer_new(win);

    transfer->receive.pattern = envelope_in(win, order->origin, TAG_BULK);
    transfer->receive.data = data_of_bytes(first_byte(win, order), size);
    engine_receive(&transfer->receive);
}

static bool is_one_run(const struct order *order)
{
    return order->span_count == 1 && spans_of(order)->count == 1;
}

/* Gives the elements as plain bytes: where they lie, or gathered. */
static char *elements_of(const struct win *win, const struct order *order)
{
    if (is_one_run(order))
        return first_byte(win, order);

    gather_spans(spans_of(order), order->span_count, win->base, desk->elements);
    return desk->elements;
}

static void accumulate(struct win *win, const struct order *order, const char *operand)
{
    struct control *control = win->targets[win->comm->rank].control;
    MPI_Op op = (MPI_Op)(uintptr_t)order->op;
    struct effect effect = {order->argument, .reads_only = op == MPI_NO_OP};
    bool is_answered = effect.kind != ACCESS_ACCUMULATE;

    if (op)
        reduction_of_predefined(&effect.reduction, object_find(&op_class, op),
                                datatype_of((MPI_Datatype)(uintptr_t)order->basic));

    begin_accumulating(control);
    char *elements = elements_of(win, order);
    apply_effect(&effect, elements, operand, is_answered ? desk->old : NULL, order->size);
    if (!is_one_run(order) && !effect.reads_only)
        scatter_spans(spans_of(order), order->span_count, win->base, elements);
    end_accumulating(control);

    if (is_answered)
        answer(win, order, desk->old, order->size);
}

static void carry_out_access(struct win *win, const struct order *order)
{
    const char *operand = (const char *)(spans_of(order) + order->span_count);
    enum access_kind kind = order->argument;

    if (!is_allowed(win, order)) {
        if (kind != ACCESS_PUT && kind != ACCESS_ACCUMULATE)
            answer(win, order, NULL, 0);
    } else if (kind == ACCESS_PUT) {
        scatter_spans(spans_of(order), order->span_count, win->base, operand);
    } else if (kind != ACCESS_GET) {
        accumulate(win, order, operand);
    } else if (is_one_run(order) && order->size > COPIED_ANSWER_LIMIT) {
        answer_from_window(win, order);
    } else {
        answer(win, order, elements_of(win, order), order->size);
    }
}

static void carry_out(const struct order *order)
{
    struct win *win = window_with_context(order->context);

    /* An unlock needs no answer, so the window may have been freed before it came. */
    if (!win)
        return;

    struct target *origin = &win->targets[order->origin];
    switch (order->kind) {
    case ORDER_ACCESS:
        carry_out_access(win, order);
        break;
    case ORDER_BULK_PUT:
        receive_into_window(win, order);
        break;
    case ORDER_FLUSH:
        answer(win, order, &origin->fault, sizeof origin->fault);
        origin->fault = MPI_SUCCESS;
        break;
    case ORDER_LOCK:
        lock_requested(win, order->origin, order->argument);
        break;
    case ORDER_UNLOCK:
        lock_released(win, order->argument);
        break;
    case ORDER_POST:
        origin->posts++;
        break;
    default:
        win->origins_complete++;
    }
}

static void serve(struct chore *chore)
{
    (void)chore;
    carry_out((const struct order *)desk->order);
    engine_receive(&desk->receive);
}

static void hear_order(struct completion *completion)
{
    (void)completion;
    chore_post(&desk->chore);
}

bool service_start(void)
{
    if (desk)
        return true;

    desk = aligned_alloc(_Alignof(struct desk), sizeof *desk);
    if (!desk)
        return false;

    desk->chore = (struct chore){.run = serve};
    desk->receive = (struct receive){
        .completion.notify = hear_order,
        .pattern = ORDER_ENVELOPE,
        .data = data_of_bytes(desk->order, sizeof desk->order),
        .urgent = true,
    };
    engine_receive(&desk->receive);
    return true;
}
