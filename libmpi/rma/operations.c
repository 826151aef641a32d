/* The one-sided operations: from their arguments to an access. */
#include "api/checks.h"
#include "procedures.h"
#include "rma/access.h"

#include <sys/param.h>

/* The arguments that say where in the window. */
struct place {
    int rank;
    MPI_Aint disp;
    MPI_Count count;
    struct datatype *type;
};

COLD static int fail_range(const struct win *win, const struct place *place)
{
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return fail(MPI_ERR_RMA_RANGE,
                    "target_disp is %#jx, and the access is not all in memory "
                    "that rank %d has attached",
                    (uintmax_t)place->disp, place->rank);
    if (place->disp < 0)
        return check_not_negative(MPI_ERR_DISP, "target_disp", place->disp);
    return fail(MPI_ERR_RMA_RANGE,
                "target_disp is %jd and target_count %jd, which reach beyond the %jd bytes that "
                "rank %d has in the window",
                (intmax_t)place->disp, (intmax_t)place->count,
                (intmax_t)win->exposures[place->rank].size, place->rank);
}

/* Finds the data's distance from the window's base, if all of it is in the window. Only the target
 * knows what it has attached to a dynamic window. */
static bool is_in_range(const struct win *win, const struct place *place, MPI_Aint *distance)
{
    const struct exposure *exposure = &win->exposures[place->rank];
    const struct datatype *type = place->type;
    MPI_Aint reach;
    MPI_Aint start;
    MPI_Aint end;

    if (__builtin_mul_overflow(place->disp, exposure->disp_unit, distance) ||
        __builtin_mul_overflow(place->count - 1, type->extent, &reach) ||
        __builtin_add_overflow(*distance, type->true_lower_bound, &start) ||
        __builtin_add_overflow(start, type->true_extent, &end) ||
        __builtin_add_overflow(start, MIN(reach, 0), &start) ||
        __builtin_add_overflow(end, MAX(reach, 0), &end))
        return false;

    if (unlikely(win->flavor == MPI_WIN_FLAVOR_DYNAMIC))
        return place->rank != win->comm->rank ||
               window_has_region(win, (uintptr_t)start, (uintptr_t)end);
    return start >= 0 && end <= exposure->size;
}

COLD static int fail_sizes(const char *sender, size_t given, const char *receiver, size_t room)
{
    return fail(MPI_ERR_TRUNCATE, "the %s has %zu bytes, but the %s has room for %zu", sender,
                given, receiver, room);
}

/* As with a message, the receiving side may be the larger. */
static int fit_sizes(struct access *access)
{
    enum access_kind kind = access->effect.kind;
    bool writes = kind != ACCESS_GET && kind != ACCESS_SWAP && !access->effect.reads_only;

    if (writes && unlikely(access->operand.size > access->target.size))
        return fail_sizes("origin", access->operand.size, "target", access->target.size);
    if (writes)
        access->target.size = access->operand.size;

    if (kind != ACCESS_PUT && kind != ACCESS_ACCUMULATE &&
        unlikely(access->target.size > access->result.size))
        return fail_sizes("target", access->target.size, "origin", access->result.size);
    return MPI_SUCCESS;
}

/* A plain assignment would load in pairs what has just been stored singly, which stalls. */
static void assign_data(struct data *to, struct data from)
{
    to->base = from.base;
    to->size = from.size;
    to->type = from.type;
}

/* A short cut past all of an access's description. If it is one run, as long as the origin's, of
 * mapped memory that an epoch has opened, this gives its address. Otherwise NULL. */
static char *plain_address(const struct win *win, struct place place, struct data origin)
{
    if (unlikely(!window_has_rank(win, place.rank) || origin.type || !place.type->contiguous))
        return NULL;

    const struct target *target = &win->targets[place.rank];
    const struct exposure *exposure = &win->exposures[place.rank];
    size_t size;
    size_t start;
    size_t end;

    if (unlikely(
            !target->is_mapped || !(likely(target->is_accessible) || win->epoch == FENCE_EPOCH) ||
            __builtin_mul_overflow(place.count, place.type->size, &size) || size != origin.size ||
            __builtin_mul_overflow(place.disp, exposure->disp_unit, &start) ||
            __builtin_add_overflow(start, place.type->true_lower_bound, &start) ||
            __builtin_add_overflow(start, size, &end) || end > (size_t)exposure->size || size == 0))
        return NULL;
    return target->base + start;
}

static int perform(struct access *access, const struct place *place)
{
    struct win *win = access->win;
    MPI_Aint distance;
    MPI_Count size;

    if (unlikely(!window_has_rank(win, place->rank)))
        return place->rank == MPI_PROC_NULL ? MPI_SUCCESS
                                            : fail_target_rank("target_rank", win, place->rank);

    const struct target *target = &win->targets[place->rank];
    int code = likely(target->is_accessible || win->epoch == FENCE_EPOCH)
                   ? MPI_SUCCESS
                   : window_open_access(win, place->rank);
    if (unlikely(code))
        return code;

    if (unlikely(__builtin_mul_overflow(place->count, place->type->size, &size) ||
                 (size > 0 && !is_in_range(win, place, &distance))))
        return fail_range(win, place);

    access->rank = place->rank;
    assign_data(&access->target,
                data_of(size > 0 ? (void *)distance : NULL, place->count, place->type));
    code = fit_sizes(access);
    if (unlikely(code || access->target.size == 0))
        return code;

    if (unlikely(!target->is_mapped))
        return access_remotely(access);

    access_locally(access, target);
    return MPI_SUCCESS;
}

static int perform_as_request(struct access *access, const struct place *place,
                              struct request **request)
{
    static const struct request_class access_class = {.dispose = request_free_state};
    enum epoch epoch = access->win->epoch;

    if (epoch != LOCK_EPOCH && epoch != LOCK_ALL_EPOCH && place->rank != MPI_PROC_NULL)
        return fail(MPI_ERR_RMA_SYNC, "a request form needs MPI_Win_lock or MPI_Win_lock_all");

    access->request = *request = request_with_state(&access_class, access->win, sizeof(size_t));
    if (!*request)
        return MPI_ERR_NO_MEM;

    size_t *unfinished = (*request)->state;
    *unfinished = 1;
    int code = perform(access, place);

    if (code)
        request_destroy(*request);
    else if (--*unfinished == 0)
        complete(&(*request)->completion);
    return code;
}

/* Member by member, since clearing or copying the whole would take longer than a short put. */
static void describe(struct access *access, struct win *win, enum access_kind kind,
                     struct data operand, struct data result)
{
    access->win = win;
    access->effect.kind = kind;
    access->effect.reads_only = false;
    access->effect.reduction = (struct keel_reduction){0};
    access->op = NULL;
    access->basic = NULL;
    assign_data(&access->operand, operand);
    assign_data(&access->result, result);
    access->request = NULL;
}

static int check_same_basic(const char *name, const struct data *data, const struct datatype *type,
                            const struct datatype *target_type)
{
    if (likely(!type || type->basic == target_type->basic) || !data->size || !target_type->size)
        return MPI_SUCCESS;
    return fail(MPI_ERR_TYPE, "%s and target_datatype are not made of the same predefined type",
                name);
}

/* `result_type` is NULL unless the old values are wanted, and `origin_type` for MPI_NO_OP. */
static int accumulation(struct access *access, struct op *op, struct datatype *origin_type,
                        struct datatype *result_type, struct datatype *target_type)
{
    access->effect.reads_only = object_handle(op) == MPI_NO_OP;
    access->op = op;
    access->basic = target_type->basic;

    if (unlikely(op->callback.function))
        return fail(MPI_ERR_OP, "op is the user's own, but only predefined ones are allowed here");
    if (unlikely(access->effect.reads_only && !result_type))
        return fail(MPI_ERR_OP, "op is MPI_NO_OP, which is only for calls that fetch");

    int code = check_same_basic("origin_datatype", &access->operand, origin_type, target_type);
    if (!code)
        code = check_same_basic("result_datatype", &access->result, result_type, target_type);
    if (unlikely(code))
        return code;

    /* Programs name MPI_BYTE for no data, whatever the operation, and other MPIs let them. */
    code = reduction_of_predefined(&access->effect.reduction, op, target_type);
    if (unlikely(code) && access->operand.size == 0 && object_handle(target_type) == MPI_BYTE) {
        access->op = object_find(&op_class, MPI_REPLACE);
        code = reduction_of_predefined(&access->effect.reduction, access->op, target_type);
    }
    return code;
}

static struct data data_if(const void *buffer, MPI_Count count, struct datatype *type)
{
    return type ? data_of(buffer, count, type) : (struct data){0};
}

/* `request` is NULL but in a request form. */
static int launch(struct access *access, struct place place, struct request **request)
{
    return request ? perform_as_request(access, &place, request) : perform(access, &place);
}

OUT_OF_LINE HOT int mpi_rput(const void *origin_addr, MPI_Count origin_count,
                             struct datatype *origin_datatype, int target_rank,
                             MPI_Aint target_disp, MPI_Count target_count,
                             struct datatype *target_datatype, struct win *win,
                             struct request **request)
{
    struct access access;

    describe(&access, win, ACCESS_PUT, data_of(origin_addr, origin_count, origin_datatype),
             (struct data){0});
    return launch(&access, (struct place){target_rank, target_disp, target_count, target_datatype},
                  request);
}

int mpi_put(const void *origin_addr, MPI_Count origin_count, struct datatype *origin_datatype,
            int target_rank, MPI_Aint target_disp, MPI_Count target_count,
            struct datatype *target_datatype, struct win *win)
{
    struct data origin = data_of(origin_addr, origin_count, origin_datatype);
    char *there = plain_address(
        win, (struct place){target_rank, target_disp, target_count, target_datatype}, origin);

    if (unlikely(!there))
        return mpi_rput(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                        target_count, target_datatype, win, NULL);

    keel_copy(there, origin.base, origin.size);
    return MPI_SUCCESS;
}

OUT_OF_LINE HOT int mpi_rget(void *origin_addr, MPI_Count origin_count,
                             struct datatype *origin_datatype, int target_rank,
                             MPI_Aint target_disp, MPI_Count target_count,
                             struct datatype *target_datatype, struct win *win,
                             struct request **request)
{
    struct access access;

    describe(&access, win, ACCESS_GET, (struct data){0},
             data_of(origin_addr, origin_count, origin_datatype));
    return launch(&access, (struct place){target_rank, target_disp, target_count, target_datatype},
                  request);
}

int mpi_get(void *origin_addr, MPI_Count origin_count, struct datatype *origin_datatype,
            int target_rank, MPI_Aint target_disp, MPI_Count target_count,
            struct datatype *target_datatype, struct win *win)
{
    struct data origin = data_of(origin_addr, origin_count, origin_datatype);
    char *there = plain_address(
        win, (struct place){target_rank, target_disp, target_count, target_datatype}, origin);

    if (unlikely(!there))
        return mpi_rget(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                        target_count, target_datatype, win, NULL);

    keel_copy(origin.base, there, origin.size);
    return MPI_SUCCESS;
}

OUT_OF_LINE HOT int mpi_rget_accumulate(const void *origin_addr, MPI_Count origin_count,
                                        struct datatype *origin_datatype, void *result_addr,
                                        MPI_Count result_count, struct datatype *result_datatype,
                                        int target_rank, MPI_Aint target_disp,
                                        MPI_Count target_count, struct datatype *target_datatype,
                                        struct op *op, struct win *win, struct request **request)
{
    struct place place = {target_rank, target_disp, target_count, target_datatype};
    struct access access;

    describe(&access, win, result_datatype ? ACCESS_FETCH : ACCESS_ACCUMULATE,
             data_if(origin_addr, origin_count, origin_datatype),
             data_if(result_addr, result_count, result_datatype));

    int code = accumulation(&access, op, origin_datatype, result_datatype, target_datatype);
    return code ? code : launch(&access, place, request);
}

int mpi_get_accumulate(const void *origin_addr, MPI_Count origin_count,
                       struct datatype *origin_datatype, void *result_addr, MPI_Count result_count,
                       struct datatype *result_datatype, int target_rank, MPI_Aint target_disp,
                       MPI_Count target_count, struct datatype *target_datatype, struct op *op,
                       struct win *win)
{
    return mpi_rget_accumulate(origin_addr, origin_count, origin_datatype, result_addr,
                               result_count, result_datatype, target_rank, target_disp,
                               target_count, target_datatype, op, win, NULL);
}

int mpi_raccumulate(const void *origin_addr, MPI_Count origin_count,
                    struct datatype *origin_datatype, int target_rank, MPI_Aint target_disp,
                    MPI_Count target_count, struct datatype *target_datatype, struct op *op,
                    struct win *win, struct request **request)
{
    return mpi_rget_accumulate(origin_addr, origin_count, origin_datatype, NULL, 0, NULL,
                               target_rank, target_disp, target_count, target_datatype, op, win,
                               request);
}

/* The same short cut for elements of one predefined type. False if it does not apply. */
static bool accumulate_plainly(const void *operand, void *old, struct place place, struct op *op,
                               struct win *win)
{
    struct data origin = data_of(operand, place.count, place.type);
    char *there = plain_address(win, place, origin);
    struct effect effect = {.kind = ACCESS_ACCUMULATE};

    if (unlikely(!there || place.type->basic != place.type || op->callback.function ||
                 object_handle(op) == MPI_NO_OP || origin.size > LONGEST_HOLD ||
                 reduction_of_predefined(&effect.reduction, op, place.type)))
        return false;

    apply_atomically(win->targets[place.rank].control, &effect, there, operand, old, origin.size);
    return true;
}

int mpi_accumulate(const void *origin_addr, MPI_Count origin_count,
                   struct datatype *origin_datatype, int target_rank, MPI_Aint target_disp,
                   MPI_Count target_count, struct datatype *target_datatype, struct op *op,
                   struct win *win)
{
    struct place place = {target_rank, target_disp, target_count, target_datatype};

    if (likely(origin_datatype == target_datatype && origin_count == target_count &&
               accumulate_plainly(origin_addr, NULL, place, op, win)))
        return MPI_SUCCESS;
    return mpi_raccumulate(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                           target_count, target_datatype, op, win, NULL);
}

static int check_single(const struct datatype *datatype)
{
    if (unlikely(datatype->basic != datatype))
        return fail(MPI_ERR_TYPE, "datatype is derived, but must be a predefined one");
    return MPI_SUCCESS;
}

int mpi_fetch_and_op(const void *origin_addr, void *result_addr, struct datatype *datatype,
                     int target_rank, MPI_Aint target_disp, struct op *op, struct win *win)
{
    int code = check_single(datatype);

    if (unlikely(code) ||
        likely(accumulate_plainly(origin_addr, result_addr,
                                  (struct place){target_rank, target_disp, 1, datatype}, op, win)))
        return code;
    return mpi_get_accumulate(origin_addr, 1, object_handle(op) == MPI_NO_OP ? NULL : datatype,
                              result_addr, 1, datatype, target_rank, target_disp, 1, datatype, op,
                              win);
}

int mpi_compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                         struct datatype *datatype, int target_rank, MPI_Aint target_disp,
                         struct win *win)
{
    size_t size = (size_t)datatype->size;
    char operand[64];
    int code = check_single(datatype);

    if (code || target_rank == MPI_PROC_NULL)
        return code;
    if (unlikely(!window_has_rank(win, target_rank)))
        return fail_target_rank("target_rank", win, target_rank);
    if (unlikely(!op_can_swap(datatype) || size > sizeof operand / 2))
        return fail(MPI_ERR_TYPE, "datatype is %s, but must be an integer, a logical or a byte",
                    datatype->name);

    keel_copy(operand, origin_addr, size);
    keel_copy(operand + size, compare_addr, size);

    struct access access;
    describe(&access, win, ACCESS_SWAP, data_of_bytes(operand, 2 * size),
             data_of_bytes(result_addr, size));
    access.effect.reduction.unit = size;
    return launch(&access, (struct place){target_rank, target_disp, 1, datatype}, NULL);
}
