/* Schedules: a collective plugin lists what this rank does, and the host runs the list in order.
 *
 * A send or a receive is only started; the next wait, or the end, completes all that have been.
 * Messages between two ranks match in the order of their steps. Any other step is complete before
 * the next begins. */
#ifndef KEEL_SCHEDULE_H
#define KEEL_SCHEDULE_H

#include <keel/collective.h>

typedef void keel_local_work(struct keel_call *call, char *memory, size_t number);

struct keel_step {
    enum {
        KEEL_STEP_SEND,
        KEEL_STEP_RECEIVE,
        KEEL_STEP_WAIT,
        KEEL_STEP_COPY,
        KEEL_STEP_COMBINE,
        KEEL_STEP_WORK,
        KEEL_STEP_CALL,
    } kind;

    union {
        struct {
            int rank;
            struct keel_data data;
        } message;
        struct {
            struct keel_data to, from;
        } copy;
        struct {
            void *to;
            const void *left, *right;
            size_t size;
        } combine;
        struct {
            keel_local_work *function;
            char *memory;
            size_t number;
        } work;
        const struct keel_call *call;
    };
};

static inline void keel_add_send(struct keel_call *call, int rank, struct keel_data data)
{
    call->host->append(call, &(struct keel_step){KEEL_STEP_SEND, .message = {rank, data}});
}

static inline void keel_add_receive(struct keel_call *call, int rank, struct keel_data data)
{
    call->host->append(call, &(struct keel_step){KEEL_STEP_RECEIVE, .message = {rank, data}});
}

static inline void keel_add_wait(struct keel_call *call)
{
    call->host->append(call, &(struct keel_step){.kind = KEEL_STEP_WAIT});
}

/* Sends to one rank, receives from one, and waits. */
static inline void keel_add_exchange(struct keel_call *call, int to, struct keel_data outgoing,
                                     int from, struct keel_data incoming)
{
    keel_add_receive(call, from, incoming);
    keel_add_send(call, to, outgoing);
    keel_add_wait(call);
}

/* As keel_deliver. */
static inline void keel_add_copy(struct keel_call *call, struct keel_data to, struct keel_data from)
{
    call->host->append(call, &(struct keel_step){KEEL_STEP_COPY, .copy = {to, from}});
}

/* As keel_combine. */
static inline void keel_add_combine(struct keel_call *call, void *to, const void *left,
                                    const void *right, size_t size)
{
    call->host->append(call,
                       &(struct keel_step){KEEL_STEP_COMBINE, .combine = {to, left, right, size}});
}

/* Calls a function of the plugin's, for local work that would take many steps. */
static inline void keel_add_work(struct keel_call *call, keel_local_work *function, char *memory,
                                 size_t number)
{
    call->host->append(call,
                       &(struct keel_step){KEEL_STEP_WORK, .work = {function, memory, number}});
}

/* Runs a collective on a subteam, through whichever plugin takes it. `inner` is copied: its team,
 * kind, root, buffers and `irregular` count, and its reduction is that of `call`. */
static inline void keel_add_call(struct keel_call *call, const struct keel_call *inner)
{
    call->host->append(call, &(struct keel_step){KEEL_STEP_CALL, .call = inner});
}

static inline struct keel_data keel_scratch(struct keel_call *call, size_t size)
{
    return keel_bytes(call->host->scratch(call, size), size);
}

/* The bytes from `begin` to `end` of memory without gaps. */
static inline struct keel_data keel_part(const char *base, size_t begin, size_t end)
{
    return keel_bytes((char *)((uintptr_t)base + begin), end - begin);
}

/* Regular blocks of `size` bytes, one after another. */
static inline struct keel_blocks keel_packed_blocks(char *base, size_t size)
{
    return (struct keel_blocks){.first = keel_bytes(base, size), .stride = (ptrdiff_t)size};
}

/* Irregular blocks, one after another: block i begins bounds[i] units from the base. */
static inline struct keel_blocks keel_bounded_blocks(struct keel_call *call, char *base,
                                                     const size_t *bounds, size_t unit, int count)
{
    struct keel_data *list = call->host->scratch(call, (size_t)count * sizeof *list);

    for (int index = 0; list && index < count; index++)
        list[index] = keel_part(base, bounds[index] * unit, bounds[index + 1] * unit);
    return (struct keel_blocks){.list = list};
}

/* Blocks of the same sizes as `model`'s, one after another. */
static inline struct keel_blocks keel_packed_like(struct keel_call *call, char *base,
                                                  const struct keel_blocks *model, int count)
{
    if (!model->list)
        return keel_packed_blocks(base, model->first.size);

    struct keel_data *list = call->host->scratch(call, (size_t)count * sizeof *list);
    size_t begin = 0;

    for (int index = 0; list && index < count; begin += list[index++].size)
        list[index] = keel_part(base, begin, begin + model->list[index].size);
    return (struct keel_blocks){.list = list};
}

#endif
