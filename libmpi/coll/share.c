#include "coll/share.h"

#include "engine/engine.h"

#include <keel/schedule.h>

#include <stdlib.h>
#include <sys/mman.h>

/* A process maps at most this many, if another plugin can serve its other teams. */
#define MAPPING_LIMIT 1024

/* What comes before the plugin's part. */
struct header {
    _Alignas(2 * KEEL_CACHE_LINE) atomic_int departures;
};

static size_t mappings;

static bool may_map(const struct keel_call *call)
{
    return mappings < MAPPING_LIMIT || call->last_resort;
}

static void map(struct keel_call *call, char *memory, size_t unused)
{
    struct share *share = (struct share *)memory;

    (void)unused;
    if (share->segment && may_map(call))
        share->header = engine_job->arena->map_segment(share->segment, share->size);

    share->is_agreed = share->header != NULL;
    mappings += share->header != NULL;
}

static void unmap(struct share *share)
{
    if (!share->segment || !share->header)
        return;

    munmap(share->header, share->size);
    share->header = NULL;
    mappings--;
}

static void count_vote(struct keel_call *call, char *vote, size_t unused)
{
    (void)unused;
    share_of(call_behind(call))->is_agreed &= *vote;
}

/* In a binomial tree, a rank's children are at the powers of two below this distance. */
static int reach_of(const struct keel_team *team)
{
    int reach = 1;

    while (!(team->rank & reach) && reach < team->size - team->rank)
        reach *= 2;
    return reach;
}

static void spread(struct keel_call *call, struct keel_data data)
{
    int rank = call->team->rank;

    if (rank > 0)
        keel_add_receive(call, rank & (rank - 1), data);
    keel_add_wait(call);

    for (int distance = reach_of(call->team) / 2; distance > 0; distance /= 2)
        keel_add_send(call, rank + distance, data);
    keel_add_wait(call);
}

static void agree(struct keel_call *call, struct share *share)
{
    struct keel_data verdict = keel_bytes(&share->is_agreed, sizeof share->is_agreed);
    struct keel_data vote = keel_scratch(call, verdict.size);
    int rank = call->team->rank;

    spread(call, keel_bytes(&share->segment, sizeof share->segment));
    keel_add_work(call, map, (char *)share, 0);

    for (int distance = 1; distance < reach_of(call->team); distance *= 2) {
        keel_add_receive(call, rank + distance, vote);
        keel_add_wait(call);
        keel_add_work(call, count_vote, vote.base, 0);
    }
    if (rank > 0)
        keel_add_send(call, rank & (rank - 1), verdict);
    keel_add_wait(call);

    spread(call, verdict);
}

/* The plugin's own notes and the local ranks follow the share in its allocation. */
static struct share *new_share(const struct team *team, size_t own_size)
{
    size_t members = (size_t)team->seen.size;
    size_t own_words = own_size / sizeof(uint64_t) + 1;
    struct share *share =
        calloc(1, sizeof *share + own_words * sizeof(uint64_t) + members * sizeof(int));

    if (!share)
        return NULL;

    uint64_t *own = (uint64_t *)(share + 1);
    int *local_ranks = (int *)(own + own_words);

    for (int rank = 0; rank < team->seen.size; rank++)
        local_ranks[rank] = keel_job_local_rank_of(group_process(team->group, rank));

    share->seen = (struct keel_share){.own = own, .local_ranks = local_ranks};
    share->references = 1;
    share->members = team->seen.size;
    STAILQ_INIT(&share->queue);
    return share;
}

/* A job has one such team, so its ranks can meet by name, without a message. */
static void meet_in_arena(struct share *share)
{
    uint64_t offset = engine_job->arena->area("collective.world", share->size);

    share->header = keel_arena_at(engine_job->arena, offset);
    share->is_agreed = offset != 0;
}

void share_open(struct keel_call *call, const void *owner, size_t common_size, size_t own_size)
{
    struct keel_team *team = call->team;
    struct share *share = new_share(team_behind(team), own_size);

    if (!share) {
        call_fail(call_behind(call), MPI_ERR_NO_MEM);
        return;
    }

    share->seen.owner = owner;
    share->size = sizeof(struct header) + common_size;
    team->share = &share->seen;

    if (team->is_world) {
        meet_in_arena(share);
        return;
    }

    if (team->rank == 0)
        share->segment = engine_job->arena->create_segment(share->size);
    agree(call, share);
}

/* A segment that is refused was never touched, so it needs no destroying. */
bool share_attach(struct keel_team *team)
{
    struct share *share = container_of(team->share, struct share, seen);

    team->can_share = share->is_agreed;
    if (share->is_agreed)
        share->seen.common = (char *)(share->header + 1);
    else
        unmap(share);
    return share->is_agreed;
}

void share_leave_queue(struct call *call)
{
    if (share_is_turn_of(call))
        share_end_turn(call);
    else
        STAILQ_REMOVE(&share_of(call)->queue, call, call, turn);
}

void share_hold(struct keel_share *seen)
{
    container_of(seen, struct share, seen)->references++;
}

void share_drop(struct keel_share *seen)
{
    struct share *share = container_of(seen, struct share, seen);

    if (--share->references > 0)
        return;

    if (share->segment && share->is_agreed &&
        atomic_fetch_add(&share->header->departures, 1) == share->members - 1)
        engine_job->arena->destroy_segment(share->segment, share->size);
    unmap(share);
    free(share);
}
