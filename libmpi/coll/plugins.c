#include "coll/plugins.h"

#include "coll/coll.h"
#include "comm/comm.h"
#include "engine/engine.h"
#include "error/error.h"

#include <keel/core/log.h>
#include <keel/core/plugins.h>

#include <stdlib.h>

struct plugin {
    const struct keel_algorithm *(*plan)(struct keel_call *call);
    const char *name;
};

static struct plugin *plugins; /* ended by an empty one */
static char names[256];
static bool is_logged;

static const char *const kind_names[] = {
    [KEEL_BARRIER] = "barrier",
    [KEEL_BCAST] = "bcast",
    [KEEL_GATHER] = "gather",
    [KEEL_SCATTER] = "scatter",
    [KEEL_ALLGATHER] = "allgather",
    [KEEL_ALLTOALL] = "alltoall",
    [KEEL_NEIGHBOURS] = "neighbour exchange",
    [KEEL_REDUCE] = "reduce",
    [KEEL_ALLREDUCE] = "allreduce",
    [KEEL_REDUCE_SCATTER] = "reduce_scatter",
    [KEEL_SCAN] = "scan",
    [KEEL_EXSCAN] = "exscan",
};

static COLD void log_choice(const struct keel_call *call, const struct plugin *plugin,
                            const struct keel_algorithm *algorithm)
{
    const struct keel_blocks *blocks = call->kind == KEEL_SCATTER ? &call->receive : &call->send;
    char amount[32] = "varying sizes";

    if (!call->irregular)
        snprintf(amount, sizeof amount, "%zu bytes", blocks->first.size);
    keel_log("collective", KEEL_LOG_DEBUG, "%s of %s on %d ranks: %s, %s", kind_names[call->kind],
             amount, call->team->size + call->team->remote_size, plugin->name, algorithm->name);
}

const struct keel_algorithm *plugins_plan(struct keel_call *call)
{
    for (const struct plugin *plugin = plugins; plugin->plan; plugin++) {
        call->last_resort = !plugin[1].plan;

        const struct keel_algorithm *algorithm = plugin->plan(call);

        if (likely(algorithm)) {
            if (unlikely(is_logged))
                log_choice(call, plugin, algorithm);
            return algorithm;
        }
    }
    return NULL;
}

const char *plugins_in_use(void)
{
    return names[0] ? names : "none";
}

static bool is_of_use(const struct keel_candidate *candidate)
{
    if (candidate->requested)
        return true;
    if (candidate->remote)
        return engine_job->node_count > 1;
    return strcmp(candidate->name, "shm") != 0 ||
           (engine_shares_memory() && engine_job->arena->local_size > 1);
}

static void add_name(const char *name)
{
    size_t used = strlen(names);

    snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", name);
}

static int load(const struct keel_candidate *candidates, size_t count, struct plugin *loaded)
{
    struct keel_error error;

    names[0] = '\0';
    for (const struct keel_candidate *each = candidates; each < candidates + count; each++) {
        if (!is_of_use(each))
            continue;

        const struct keel_collective_operations *operations = keel_load_plugin(each, &error);

        if (operations) {
            *loaded++ = (struct plugin){operations->plan, each->name};
            add_name(each->name);
        } else if (each->requested) {
            return fail(MPI_ERR_OTHER, "%s", error.text);
        } else {
            keel_notice("%s", error.text);
        }
    }
    return MPI_SUCCESS;
}

/* Ranks with different plugins would wait for each other for ever. */
static int check_node_agrees(void)
{
    const struct keel_arena *arena = engine_job->arena;
    uint64_t offset = arena->area("collective.plugins", sizeof(uint64_t));
    uint64_t digest = 0;
    uint64_t first = 0;

    if (!offset)
        return fail_no_memory();

    for (const char *letter = plugins_in_use(); *letter; letter++)
        digest = context_derive(digest, (unsigned char)*letter);

    _Atomic uint64_t *agreed = keel_arena_at(arena, offset);

    if (atomic_compare_exchange_strong(agreed, &first, digest) || first == digest)
        return MPI_SUCCESS;
    return fail(MPI_ERR_OTHER,
                "this rank's collective plugins (%s) are not those of another rank; give all "
                "ranks the same KEEL_COLLECTIVE and the same installation",
                plugins_in_use());
}

int coll_start(void)
{
    const struct keel_candidate *candidates;
    struct keel_error error;
    size_t count;

    if (plugins)
        return MPI_SUCCESS;
    if (!keel_select_plugins("collective", &candidates, &count, &error))
        return fail(MPI_ERR_OTHER, "%s", error.text);

    struct plugin *loaded = calloc(count + 1, sizeof *loaded);
    int code = loaded ? load(candidates, count, loaded) : fail_no_memory();

    if (code || (code = check_node_agrees())) {
        free(loaded);
        return code;
    }

    plugins = loaded;
    is_logged = keel_log_level_of("collective") >= KEEL_LOG_DEBUG;
    return MPI_SUCCESS;
}
