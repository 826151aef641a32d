/* Questions about a window, and its name, hints, attributes and error handler. */
#include "api/checks.h"
#include "attribute/attribute.h"
#include "attribute/keyval.h"
#include "base/name.h"
#include "error/handler.h"
#include "info/info.h"
#include "procedures.h"
#include "rma/window.h"

/* None of these changes what Keel does, but it remembers them. */
static const struct info_pair default_hints[] = {
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"mpi_accumulate_granularity", "0"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
    {"alloc_shared_noncontig", "false"},
};

int fail_target_rank(const char *name, const struct win *win, int rank)
{
    return fail(MPI_ERR_RANK, "%s is %d, but the window has %d ranks", name, rank, win->size);
}

static int take_hints(struct win *win, const struct info *given)
{
    int code = MPI_SUCCESS;

    for (size_t i = 0; i < LENGTH_OF(default_hints) && !code; i++) {
        const char *value = info_get(given, default_hints[i].key);

        if (value)
            code = mpi_info_set(win->hints, default_hints[i].key, value);
    }
    return code;
}

int window_default_hints(struct win *win, const struct info *given)
{
    const struct info_pair kinds = MEMORY_KINDS;
    int code = info_new(default_hints, LENGTH_OF(default_hints), &win->hints);

    if (!code)
        code = mpi_info_set(win->hints, kinds.key, kinds.value);
    return code ? code : take_hints(win, given);
}

int mpi_win_set_info(struct win *win, struct info *info)
{
    return take_hints(win, info);
}

int mpi_win_get_info(struct win *win, struct info **info_used)
{
    return mpi_info_dup(win->hints, info_used);
}

/* The first that has any memory, or else rank 0. */
static int first_with_memory(const struct win *win)
{
    for (int rank = 0; rank < win->size; rank++)
        if (win->exposures[rank].size > 0)
            return rank;
    return 0;
}

int mpi_win_shared_query(struct win *win, int rank, MPI_Aint *size, MPI_Aint *disp_unit,
                         void *baseptr)
{
    if (rank == MPI_PROC_NULL)
        rank = first_with_memory(win);
    if (!window_has_rank(win, rank))
        return fail_target_rank("rank", win, rank);
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return fail(MPI_ERR_RMA_FLAVOR, "win is a dynamic window, whose memory is not shared");
    if (!baseptr)
        return check_pointer("baseptr", NULL);

    if (window_can_map(win, rank))
        window_map(win, rank);

    const struct target *target = &win->targets[rank];
    *size = target->is_mapped ? win->exposures[rank].size : 0;
    *disp_unit = win->exposures[rank].disp_unit;
    memcpy(baseptr, &(char *){*size > 0 ? target->base : NULL}, sizeof target->base);
    return MPI_SUCCESS;
}

int mpi_win_get_group(struct win *win, struct group **group)
{
    return mpi_comm_group(win->comm, group);
}

int mpi_win_set_name(struct win *win, const char *win_name)
{
    name_set(win->name, win_name);
    return MPI_SUCCESS;
}

int mpi_win_get_name(struct win *win, char *win_name, int *resultlen)
{
    *resultlen = (int)(stpcpy(win_name, win ? win->name : win_class.null_name) - win_name);
    return MPI_SUCCESS;
}

int mpi_win_create_errhandler(MPI_Win_errhandler_function *win_errhandler_fn,
                              struct errhandler **errhandler)
{
    return errhandler_new(&win_class, (any_function *)win_errhandler_fn, errhandler);
}

int mpi_win_set_errhandler(struct win *win, struct errhandler *errhandler)
{
    return errhandler_set(win, errhandler);
}

int mpi_win_get_errhandler(struct win *win, struct errhandler **errhandler)
{
    return errhandler_get(win, errhandler);
}

int mpi_win_call_errhandler(struct win *win, int errorcode)
{
    return errhandler_call(win, "MPI_Win_call_errhandler", errorcode);
}

int mpi_win_create_keyval(MPI_Win_copy_attr_function *win_copy_attr_fn,
                          MPI_Win_delete_attr_function *win_delete_attr_fn, int *win_keyval,
                          void *extra_state)
{
    return keyval_create(&win_class, (any_function *)win_copy_attr_fn,
                         (any_function *)win_delete_attr_fn, extra_state, win_keyval);
}

int mpi_win_free_keyval(int *win_keyval)
{
    return keyval_free(&win_class, win_keyval);
}

int mpi_win_set_attr(struct win *win, int win_keyval, void *attribute_val)
{
    return attribute_set(win, win_keyval, attribute_val);
}

int mpi_win_get_attr(struct win *win, int win_keyval, void *attribute_val, int *flag)
{
    void *const predefined[] = {win->base, &win->disp_unit, &win->own.size, &win->flavor,
                                &win->model};

    if (win_keyval < MPI_WIN_BASE || win_keyval > MPI_WIN_MODEL)
        return attribute_get(win, win_keyval, attribute_val, flag);
    if (!attribute_val)
        return check_pointer("attribute_val", NULL);

    memcpy(attribute_val, &predefined[win_keyval - MPI_WIN_BASE], sizeof(void *));
    *flag = true;
    return MPI_SUCCESS;
}

int mpi_win_delete_attr(struct win *win, int win_keyval)
{
    return attribute_delete(win, win_keyval);
}
