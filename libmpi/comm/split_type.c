/* Splits by the hardware or the process set that ranks share. */
#include "comm/comm.h"
#include "datatype/datatype.h"
#include "engine/engine.h"
#include "environment/hardware.h"
#include "environment/session.h"
#include "error/error.h"
#include "info/info.h"
#include "procedures.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define RESOURCE_KEY "mpi_hw_resource_type"
#define SHARED_MEMORY "mpi_shared_memory"

/* Where one rank is. Level 0 is the node, and the others are the hardware's. */
#define LEVELS (1 + HARDWARE_LEVELS)

struct position {
    int instances[LEVELS]; /* negative where it is not confined to one */
};

/* A color for a number that only this job knows. Jobs share no memory, even on one host. */
static int color_in_job(int number)
{
    return (int)((context_derive(engine_job->id, 0) / TRAFFIC_KINDS + (uint64_t)number) & INT_MAX);
}

static int node_color(void)
{
    /* Where nothing is shared, each rank is a node of its own. */
    return color_in_job(engine_shares_memory() ? keel_job_node_of(engine_job->rank)
                                               : engine_job->rank);
}

static const char *name_of(int level)
{
    return level == 0 ? SHARED_MEMORY : hardware_level_name(level - 1);
}

/* A type may be given with or without "hwloc://". Negative if there is no such level. */
static int level_named(const char *type)
{
    for (int level = 0; level < LEVELS; level++) {
        const char *name = name_of(level);
        const char *slash = strrchr(name, '/');

        if (strcasecmp(type, name) == 0 || (slash && strcasecmp(type, slash + 1) == 0))
            return level;
    }
    return -1;
}

static bool are_together(const struct position *one, const struct position *other, int level)
{
    return one->instances[0] == other->instances[0] &&
           one->instances[level] == other->instances[level];
}

/* The lowest rank that is with this one at a level, as a color. With `must_divide`, a level at
 * which all ranks are together does not count. */
static int color_at(const struct comm *comm, const struct position *all, int level,
                    bool must_divide)
{
    const struct position *own = &all[comm->rank];
    int color = MPI_UNDEFINED;
    int together = 0;

    for (int rank = comm->size - 1; rank >= 0 && own->instances[level] >= 0; rank--) {
        if (are_together(own, &all[rank], level)) {
            color = rank * LEVELS + level;
            together++;
        }
    }
    return must_divide && together == comm->size ? MPI_UNDEFINED : color;
}

/* Every rank takes part, though only some may ask about hardware. `*all` is the caller's to free.
 */
static int gather_positions(struct comm *comm, bool looks, struct position **all)
{
    struct position own = {{node_color()}};
    struct datatype *byte = datatype_of(MPI_BYTE);
    int found = looks ? hardware_locate(own.instances + 1) : MPI_SUCCESS;

    if (!looks || found)
        own.instances[0] = -1;

    *all = calloc((size_t)comm->size, sizeof own);
    if (!*all)
        return fail_no_memory();

    int code = mpi_allgather(&own, sizeof own, byte, *all, sizeof own, byte, comm, BLOCKING);
    return code ? code : found;
}

/* What this rank asks for: a color that it knows alone, a level, or the first level that divides.
 */
struct criterion {
    enum {
        BY_COLOR,
        BY_LEVEL,
        BY_ANY_LEVEL
    } kind;
    int value;
};

static struct criterion by_color(int color)
{
    return (struct criterion){BY_COLOR, color};
}

static struct criterion guided_by(const struct info *info)
{
    const char *type = info_get(info, RESOURCE_KEY);
    int level = type ? level_named(type) : -1;

    if (level <= 0)
        return by_color(level == 0 ? node_color() : MPI_UNDEFINED);
    return (struct criterion){BY_LEVEL, level};
}

static struct criterion guided_by_resource(const struct comm *comm, const struct info *info)
{
    const char *pset = info_get(info, "mpi_pset_name");
    struct range members;

    if (!pset)
        return guided_by(info);
    return by_color(comm->session && pset_find(pset, &members) ? color_in_job(members.first)
                                                               : MPI_UNDEFINED);
}

static int choose_color(struct comm *comm, struct criterion criterion, struct info *info,
                        int *color)
{
    struct position *all;
    int code = gather_positions(comm, criterion.kind != BY_COLOR, &all);

    *color = criterion.kind == BY_COLOR ? criterion.value : MPI_UNDEFINED;
    if (!code && criterion.kind == BY_LEVEL)
        *color = color_at(comm, all, criterion.value, false);

    for (int level = 0; !code && criterion.kind == BY_ANY_LEVEL && level < LEVELS; level++) {
        *color = color_at(comm, all, level, true);
        if (*color != MPI_UNDEFINED) {
            code = info ? mpi_info_set(info, RESOURCE_KEY, name_of(level)) : MPI_SUCCESS;
            break;
        }
    }
    free(all);
    return code;
}

static int criterion_of(const struct comm *comm, int split_type, const struct info *info,
                        struct criterion *criterion)
{
    switch (split_type) {
    case MPI_UNDEFINED:
        *criterion = by_color(MPI_UNDEFINED);
        break;
    case MPI_COMM_TYPE_SHARED:
        *criterion = by_color(node_color());
        break;
    case MPI_COMM_TYPE_HW_GUIDED:
        *criterion = guided_by(info);
        break;
    case MPI_COMM_TYPE_RESOURCE_GUIDED:
        *criterion = guided_by_resource(comm, info);
        break;
    case MPI_COMM_TYPE_HW_UNGUIDED:
        *criterion = (struct criterion){BY_ANY_LEVEL, 0};
        break;
    default:
        return fail(MPI_ERR_ARG, "split_type is %d, which is no kind of split", split_type);
    }

    if (criterion->kind != BY_COLOR)
        return check_intra("comm", comm);
    return MPI_SUCCESS;
}

int mpi_comm_split_type(struct comm *comm, int split_type, int key, struct info *info,
                        struct comm **newcomm)
{
    struct criterion criterion;
    int code = criterion_of(comm, split_type, info, &criterion);

    if (code)
        return code;

    int color = criterion.value;
    if (!comm_is_inter(comm))
        code = choose_color(comm, criterion, info, &color);
    if (!code)
        code = mpi_comm_split(comm, color, key, newcomm);
    return code || !*newcomm ? code : mpi_comm_set_info(*newcomm, info);
}
