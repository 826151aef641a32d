/* Making and freeing windows. */
#include "api/checks.h"
#include "attribute/attribute.h"
#include "engine/foreign.h"
#include "engine/progress.h"
#include "engine/segment.h"
#include "environment/memory.h"
#include "error/handler.h"
#include "procedures.h"
#include "rma/order.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

static struct index windows = EMPTY_INDEX(windows);

struct win *window_with_context(uint64_t context)
{
    struct index_entry *entry = index_first(&windows, (struct envelope){context, 0, 0});

    return entry ? container_of(entry, struct win, entry) : NULL;
}

static void free_memory(struct win *win)
{
    for (int rank = 0; rank < win->size; rank++)
        if (win->targets[rank].mapping)
            munmap(win->targets[rank].mapping, win->exposures[rank].segment_size);

    if (win->own.control)
        engine_node.arena->release(win->own.control, sizeof(struct control));
    else
        free(win->targets[win->comm->rank].control);

    window_forget_regions(win);
    memory_free(win->allocation);
}

static void destroy(struct object *object)
{
    struct win *win = (struct win *)object;

    index_remove(&windows, &win->entry);
    free_memory(win);

    object_release(win->comm);
    object_release(win->hints);
    object_release(object->errhandler);
    free(win);
}

struct object_class win_class = {
    .null_handle = MPI_WIN_NULL,
    .noun = "window",
    .null_name = "MPI_WIN_NULL",
    .error = MPI_ERR_WIN,
    .destroy = destroy,
};

static int window_new(struct comm *parent, int flavor, struct win **result)
{
    size_t size = (size_t)parent->size;
    struct comm *comm;
    int code = check_intra("comm", parent);

    if (!code)
        code = comm_new(comm_next_context(parent), parent->group, parent->group,
                        errhandler_initial(), &comm);
    if (code)
        return code;

    struct win *win = calloc(1, sizeof *win + size * (sizeof(struct target) + sizeof win->own));
    if (!win || !service_start()) {
        free(win);
        object_release(comm);
        return fail_no_memory();
    }

    win->object = NEW_OBJECT(&win_class);
    win->object.errhandler = object_retain(errhandler_initial());
    win->comm = comm;
    win->size = comm->size;
    win->flavor = flavor;
    win->model = MPI_WIN_UNIFIED;
    win->targets = (struct target *)(win + 1);
    win->exposures = (struct exposure *)(win->targets + size);
    STAILQ_INIT(&win->lock_requests);
    index_append(&windows, &win->entry, (struct envelope){comm->context, 0, 0});

    *result = win;
    return MPI_SUCCESS;
}

static int make_control(struct win *win)
{
    const struct keel_arena *arena = engine_node.arena;
    struct control **control = &win->targets[win->comm->rank].control;

    win->own.control = engine_shares_memory() ? arena->allocate(sizeof **control) : 0;
    if (win->own.control)
        *control = keel_arena_at(arena, win->own.control);
    else if ((*control = aligned_alloc(_Alignof(struct control), sizeof **control)))
        memset(*control, 0, sizeof **control);
    return *control ? MPI_SUCCESS : fail_no_memory();
}

static void expose(struct win *win, void *base, MPI_Aint size)
{
    struct keel_buffer buffer = buffer_at(base, (size_t)size);
    struct target *own = &win->targets[win->comm->rank];

    win->base = own->base = base;
    own->is_mapped = true;
    win->own.size = size;
    win->own.segment = size > 0 ? buffer.segment : 0;
    win->own.segment_size = buffer.segment_size;
    win->own.offset = (uintptr_t)base - (uintptr_t)buffer.segment_address;
}

static bool is_on_this_node(const struct comm *comm, int rank)
{
    int process = group_process(comm->group, rank);

    return rank == comm->rank || (engine_shares_memory() && !process_is_foreign(process) &&
                                  keel_job_node_of(process) == keel_job_node_of(engine_job->rank));
}

/* Tells all ranks of this one's memory, or of its failure, so that all of them fail together. The
 * parent carries it, since that has been used before. */
static int exchange(struct win *win, struct comm *parent, int own_error)
{
    struct datatype *byte = datatype_of(MPI_BYTE);

    win->own.error = own_error;
    int code = mpi_allgather(&win->own, sizeof win->own, byte, win->exposures, sizeof win->own,
                             byte, parent, BLOCKING);
    if (code || own_error)
        return own_error ? own_error : code;

    for (int rank = 0; rank < win->size; rank++) {
        const struct exposure *exposure = &win->exposures[rank];

        if (exposure->error)
            return fail_on_rank(rank, (int)exposure->error);
        if (exposure->control && is_on_this_node(win->comm, rank))
            win->targets[rank].control = keel_arena_at(engine_node.arena, exposure->control);
    }
    return MPI_SUCCESS;
}

void window_map(struct win *win, int rank)
{
    struct exposure *exposure = &win->exposures[rank];
    struct target *target = &win->targets[rank];

    if (!target->is_mapped && (target->mapping = engine_node.arena->map_segment(
                                   exposure->segment, exposure->segment_size))) {
        target->base = (char *)target->mapping + exposure->offset;
        target->is_mapped = true;
    }
    exposure->segment = 0;
}

static int prepare(struct win *win, MPI_Aint size, MPI_Count disp_unit, const struct info *info)
{
    win->own.size = size;
    win->own.disp_unit = disp_unit;
    win->disp_unit = disp_unit <= INT_MAX ? (int)disp_unit : MPI_UNDEFINED;

    if (size < 0)
        return check_not_negative(MPI_ERR_SIZE, "size", size);
    if (disp_unit < 1)
        return fail(MPI_ERR_DISP, "disp_unit is %jd, but must be positive", (intmax_t)disp_unit);

    int code = make_control(win);
    return code ? code : window_default_hints(win, info);
}

static int hand_over(struct win *win, int code, void *baseptr, struct win **result)
{
    if (code) {
        object_release(win);
        return code;
    }

    if (baseptr)
        memcpy(baseptr, &win->base, sizeof win->base);
    *result = win;
    return MPI_SUCCESS;
}

static int create_on(int flavor, void *base, MPI_Aint size, MPI_Aint disp_unit,
                     const struct info *info, struct comm *comm, struct win **result)
{
    struct win *win;
    int code = window_new(comm, flavor, &win);

    if (code)
        return code;

    code = prepare(win, size, disp_unit, info);
    if (!code && !base && size > 0)
        code = fail(MPI_ERR_ARG, "base is NULL, but size is %jd", (intmax_t)size);
    if (!code)
        expose(win, base, size);
    return hand_over(win, exchange(win, comm, code), NULL, result);
}

int mpi_win_create(void *base, MPI_Aint size, MPI_Aint disp_unit, struct info *info,
                   struct comm *comm, struct win **win)
{
    return create_on(MPI_WIN_FLAVOR_CREATE, base, size, disp_unit, info, comm, win);
}

int mpi_win_create_dynamic(struct info *info, struct comm *comm, struct win **win)
{
    return create_on(MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm, win);
}

int mpi_win_allocate(MPI_Aint size, MPI_Aint disp_unit, struct info *info, struct comm *comm,
                     void *baseptr, struct win **win)
{
    struct win *made;
    int code = window_new(comm, MPI_WIN_FLAVOR_ALLOCATE, &made);

    if (code)
        return code;

    code = baseptr ? prepare(made, size, disp_unit, info) : check_pointer("baseptr", NULL);
    if (!code && size > 0)
        code = memory_allocate(size, 1, info, &made->allocation);
    if (!code)
        expose(made, made->allocation, size);
    return hand_over(made, exchange(made, comm, code), baseptr, win);
}

static int check_one_node(const struct comm *comm)
{
    for (int rank = 0; rank < comm->size; rank++)
        if (!is_on_this_node(comm, rank))
            return fail(MPI_ERR_RMA_SHARED, "rank %d of %s shares no memory with this one", rank,
                        comm_label(comm));
    return MPI_SUCCESS;
}

/* Rank 0 allocates for all, and exposes the whole; each rank's part follows the one before. */
static int allocate_jointly(struct win *win, const struct info *info)
{
    MPI_Aint total = 1;

    for (int rank = 0; rank < win->size; rank++)
        if (__builtin_add_overflow(total, win->exposures[rank].size, &total))
            return fail(MPI_ERR_NO_MEM, "the ranks' sizes add up to more than can be had");

    int code = memory_allocate(total, 0, info, &win->allocation);
    if (code)
        return code;

    MPI_Aint own_size = win->own.size;
    expose(win, win->allocation, total);
    win->own.size = own_size;
    if (!win->own.segment && win->size > 1)
        return fail(MPI_ERR_NO_MEM, "%jd bytes of shared memory cannot be had", (intmax_t)total);
    return MPI_SUCCESS;
}

static int map_jointly(struct win *win)
{
    window_map(win, 0);

    char *next = win->targets[0].base;
    for (int rank = 0; next && rank < win->size; next += win->exposures[rank++].size) {
        if (!win->targets[rank].control)
            return fail(MPI_ERR_NO_MEM, "the node's shared memory is full");
        win->targets[rank].base = next;
        win->targets[rank].is_mapped = true;
    }

    win->base = win->targets[win->comm->rank].base;
    return next ? MPI_SUCCESS : fail(MPI_ERR_NO_MEM, "the window's memory cannot be mapped");
}

int mpi_win_allocate_shared(MPI_Aint size, MPI_Aint disp_unit, struct info *info, struct comm *comm,
                            void *baseptr, struct win **win)
{
    struct win *made;
    int code = window_new(comm, MPI_WIN_FLAVOR_SHARED, &made);

    if (code)
        return code;

    code = baseptr ? prepare(made, size, disp_unit, info) : check_pointer("baseptr", NULL);
    code = exchange(made, comm, code ? code : check_one_node(comm));
    if (!code)
        code = exchange(made, comm, comm->rank == 0 ? allocate_jointly(made, info) : MPI_SUCCESS);
    if (!code)
        code = exchange(made, comm, map_jointly(made));
    return hand_over(made, code, baseptr, win);
}

static bool is_idle(void *any)
{
    const struct win *win = any;

    return win->pending == 0 && win->serving == 0;
}

int mpi_win_free(struct win *win)
{
    int code = check_no_epoch(win);

    if (!code && win->is_posted)
        code = fail(MPI_ERR_RMA_SYNC, "an epoch that MPI_Win_post opened is still open");
    if (!code)
        code = attributes_delete_all(win);
    if (!code)
        code = mpi_barrier(win->comm, BLOCKING);
    if (!code)
        engine_wait_until(is_idle, win);
    return code;
}
