#include "coll/share.h"

#include "engine/engine.h"

#include <keel/schedule.h>

#include <stdlib.h>

/* A rank allocates for at most this many teams, if another plugin can serve the rest. */
#define ALLOCATION_LIMIT 256

/* What comes before the plugin's part. */
struct header {
    _Alignas(2 * KEEL_CACHE_LINE) atomic_int departures;
};

static LIST_HEAD(, share) retired;
static size_t allocations;

static struct header *header_of_share(const struct share *share)
{
    return keel_arena_at(engine_job->arena, share->offset);
}

static void release_deserted(void)
{
    for (struct share *share = LIST_FIRST(&retired), *next; share; share = next) {
        next = LIST_NEXT(share, retired);
        if (atomic_load(&header_of_share(share)->departures) < share->members)
            continue;

        engine_job->arena->release(share->offset, share->size);
        allocations--;
        LIST_REMOVE(share, retired);
        free(share);
    }
}

static void allocate(struct share *share, bool last_resort)
{
    release_deserted();
    if (allocations < ALLOCATION_LIMIT || last_resort)
        share->offset = engine_job->arena->allocate(share->size);

    share->allocated = share->offset != 0;
    allocations += share->allocated;
}

/* Up a binomial tree and down again. The way up keeps rank 0 from allocating for team after team
 * while the others lag behind. */
static void spread_offset(struct keel_call *call, struct share *share)
{
    struct keel_data offset = keel_bytes(&share->offset, sizeof share->offset);
    int rank = call->team->rank;
    int reach = 1;

    for (; !(rank & reach) && rank + reach < share->members; reach *= 2)
        keel_add_receive(call, rank + reach, keel_bytes(NULL, 0));
    keel_add_wait(call);

    if (rank > 0)
        keel_add_exchange(call, rank & (rank - 1), keel_bytes(NULL, 0), rank & (rank - 1), offset);
    for (reach /= 2; reach > 0; reach /= 2)
        keel_add_send(call, rank + reach, offset);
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

void share_open(struct keel_call *call, const void *owner, size_t common_size, size_t own_size)
{
    struct team *team = team_behind(call->team);
    struct share *share = new_share(team, own_size);

    if (!share) {
        call_fail(call_behind(call), MPI_ERR_NO_MEM);
        return;
    }

    share->seen.owner = owner;
    share->size = sizeof(struct header) + common_size;
    team->seen.share = &share->seen;

    /* There is one such team in a job, so its ranks can meet by name, without a message. */
    if (team->seen.is_world) {
        share->offset = engine_job->arena->area("collective.world", share->size);
        return;
    }

    if (team->seen.rank == 0)
        allocate(share, call->last_resort);
    spread_offset(call, share);
}

bool share_attach(struct keel_team *team)
{
    struct share *share = container_of(team->share, struct share, seen);

    if (share->offset)
        share->seen.common = (char *)(header_of_share(share) + 1);
    else
        team->can_share = false;
    return team->can_share;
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

    if (share->offset)
        atomic_fetch_add(&header_of_share(share)->departures, 1);
    if (!share->allocated) {
        free(share);
        return;
    }

    LIST_INSERT_HEAD(&retired, share, retired);
    release_deserted();
}
