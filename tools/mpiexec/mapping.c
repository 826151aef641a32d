/* Deals ranks to hosts, and numbers them.
 *
 * Free slots are taken first, by slot or by node. Ranks beyond them go round the hosts again: as
 * many at a time as --ppn says, or else singly. */
#include "request.h"

#include "common/wireup.h"
#include "launch/protocol.h"

#include <stdlib.h>

/* One program's ranks, while they are dealt out. */
struct deal {
    struct request *request;
    const struct share *shares;
    struct machine **next;
    struct machine **end;
};

/* Until another host has been asked, it is taken to have the least that it can. */
static int capacity_of(struct request *request, struct machine *machine)
{
    struct keel_error error;

    if (machine->capacity == 0 && machine->host.is_here) {
        machine->capacity = count_capacity(&request->launch.plan.binding, &error);
        if (machine->capacity == 0)
            refuse("%s", error.text);
    }

    request->is_guessing |= machine->capacity == 0;
    return machine->capacity > 0 ? machine->capacity : 1;
}

static int slots_of(struct request *request, const struct share *share)
{
    if (request->ranks_per_host > 0)
        return request->ranks_per_host;
    if (request->launch.plan.binding.ranks_per_object > 0)
        return capacity_of(request, share->machine);
    if (share->slots > 0 || share->machine->most_slots > 0)
        return share->slots > 0 ? share->slots : share->machine->most_slots;
    return capacity_of(request, share->machine);
}

static int limit_of(const struct machine *machine)
{
    return machine->most_slots > 0 && machine->most_slots < NODE_RANK_LIMIT ? machine->most_slots
                                                                            : NODE_RANK_LIMIT;
}

/* Gives each host up to `turn` ranks, and says whether any took one. */
static bool deal_round(struct deal *deal, int turn, bool within_slots)
{
    struct machine **first = deal->next;

    for (const struct share *share = deal->shares; share && deal->next < deal->end;
         share = share->hh.next) {
        struct machine *machine = share->machine;
        int slots = within_slots ? slots_of(deal->request, share) : NODE_RANK_LIMIT;
        int limit = slots < limit_of(machine) ? slots : limit_of(machine);

        for (int dealt = 0; dealt < turn && machine->load < limit && deal->next < deal->end;
             dealt++) {
            *deal->next++ = machine;
            machine->load++;
        }
    }
    return deal->next > first;
}

static _Noreturn void refuse_excess(const struct deal *deal)
{
    const struct machine *machine = deal->shares->machine;
    int size = deal->request->launch.plan.size;

    if (machine->most_slots == 0 || machine->most_slots > NODE_RANK_LIMIT)
        refuse("one host can run at most %d ranks", NODE_RANK_LIMIT);
    refuse("the job has %d ranks, but %s has max_slots=%d%s", size, machine->host.name,
           machine->most_slots, deal->shares->hh.next ? ", and the other hosts are full too" : "");
}

static void deal_out(struct deal *deal)
{
    const struct request *request = deal->request;
    bool is_by_node = request->mapping == ORDER_BY_NODE;
    int extra_turn = request->ranks_per_host > 0 && !is_by_node ? request->ranks_per_host : 1;

    if (!deal->shares)
        refuse("the list of hosts is empty");

    /* Counting a host's cores takes time, and changes nothing if there is no other. */
    if (deal->shares->hh.next || request->forbids_oversubscription)
        while (deal_round(deal, is_by_node ? 1 : NODE_RANK_LIMIT, true))
            continue;

    if (deal->next < deal->end && request->forbids_oversubscription && !request->is_guessing)
        refuse("the job has %d ranks, which is more than its slots, and nooversubscribe is given",
               request->launch.plan.size);

    while (deal->next < deal->end)
        if (!deal_round(deal, extra_turn, false))
            refuse_excess(deal);
}

/* Keeps how many ranks each host has, and changes which. */
static void renumber(const struct share *shares, struct machine **ranks, int count, int turn)
{
    struct machine **next = ranks;

    for (int rank = 0; rank < count; rank++)
        ranks[rank]->unnumbered++;

    while (next < ranks + count)
        for (const struct share *share = shares; share; share = share->hh.next)
            for (int taken = 0; taken < turn && share->machine->unnumbered > 0; taken++) {
                *next++ = share->machine;
                share->machine->unnumbered--;
            }
}

static int64_t rank_count_of(struct request *request, const struct section *section)
{
    int64_t count = section->rank_count > 0 ? section->rank_count : request->shared.rank_count;

    if (count > 0 || request->section_count > 1)
        return count > 0 ? count : 1;

    for (const struct share *share = section->hosts; share; share = share->hh.next)
        count += slots_of(request, share);
    return count;
}

static void count_ranks(struct request *request)
{
    struct plan *plan = &request->launch.plan;

    plan->size = 0;
    for (int index = 0; index < request->section_count; index++) {
        int64_t count = rank_count_of(request, &request->sections[index]);

        if (count > RANK_LIMIT - plan->size)
            refuse("a job can have at most %d ranks", RANK_LIMIT);
        plan->applications[index].rank_count = (int)count;
        plan->size += (int)count;
    }
}

/* With --ppn, extra ranks keep the order of the rounds, as they do under Hydra. */
static enum order ranking_of(const struct request *request)
{
    if (request->ranking != ORDER_UNSAID)
        return request->ranking;
    return request->mapping == ORDER_BY_NODE || request->ranks_per_host > 0 ? ORDER_UNSAID
                                                                            : ORDER_BY_SLOT;
}

struct machine **map_ranks(struct request *request)
{
    const struct plan *plan = &request->launch.plan;
    enum order ranking = ranking_of(request);

    request->is_guessing = false;
    for (struct machine *machine = request->machines; machine; machine = machine->hh.next)
        machine->load = 0;
    count_ranks(request);

    struct machine **machine_of = need(calloc((size_t)plan->size, sizeof(struct machine *)));
    struct machine **first = machine_of;

    for (int index = 0; index < request->section_count; index++) {
        int count = plan->applications[index].rank_count;
        struct deal deal = {request, request->sections[index].hosts, first, first + count};

        deal_out(&deal);
        if (ranking != ORDER_UNSAID)
            renumber(deal.shares, first, count, ranking == ORDER_BY_NODE ? 1 : count);
        first += count;
    }
    return machine_of;
}

int count_known_slots(const struct share *shares)
{
    int64_t count = 0;

    for (const struct share *share = shares; share; share = share->hh.next)
        count += share->slots > 0 ? share->slots : share->machine->capacity;
    return count < RANK_LIMIT ? (int)count : RANK_LIMIT;
}
