#include "coll/history.h"

#include "base/call_name.h"

#include <sys/param.h>

static LIST_HEAD(, collective) listed;

void history_add(struct collective *collective)
{
    const struct keel_call *call = call_of(collective);
    struct collectives *all = collective->comm->collectives;

    collective->name = call_name;
    collective->number = ++all->count;
    all->latest[collective->number % KEEL_HISTORY_LENGTH] = (struct past_call){
        .name = call_name,
        .size = call->irregular ? 0 : MAX(call->send.first.size, call->receive.first.size),
        .root = call->root,
        .kind = call->kind,
    };
}

void history_list(struct collective *collective)
{
    LIST_INSERT_HEAD(&listed, collective, listing);
}

void history_unlist(struct collective *collective)
{
    LIST_REMOVE(collective, listing);
}

struct collective *history_next_listed(const struct collective *previous)
{
    return previous ? LIST_NEXT(previous, listing) : LIST_FIRST(&listed);
}

static void describe(struct keel_collective_call *call, const char *name, uint64_t number)
{
    *call = (struct keel_collective_call){.number = number, .root = KEEL_ANY};
    snprintf(call->name, sizeof call->name, "%s", name);
}

void history_describe_call(const struct collective *collective, struct keel_collective_call *call)
{
    describe(call, collective->name, collective->number);
}

static bool has_root(enum keel_collective kind)
{
    return kind == KEEL_BCAST || kind == KEEL_GATHER || kind == KEEL_SCATTER || kind == KEEL_REDUCE;
}

void history_describe(const struct comm *comm, struct keel_history *history)
{
    const struct collectives *all = comm->collectives;

    history->is_member = true;
    history->count = all ? all->count : 0;

    for (uint64_t age = 0; age < MIN(history->count, KEEL_HISTORY_LENGTH); age++) {
        uint64_t number = history->count - age;
        const struct past_call *past = &all->latest[number % KEEL_HISTORY_LENGTH];
        struct keel_collective_call *call = &history->calls[number % KEEL_HISTORY_LENGTH];

        describe(call, past->name, number);
        if (comm_is_inter(comm) || past->kind == KEEL_NEIGHBOURS)
            continue;
        call->size = past->size;
        call->root = has_root(past->kind) ? past->root : KEEL_ANY;
    }
}
