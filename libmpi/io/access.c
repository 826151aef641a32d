#include "io/access.h"

#include "request/status.h"

static int check_mode(const struct call *call)
{
    const struct file *file = call->file;
    int code = call->form & (AT_SHARED | IN_ORDER) ? MPI_SUCCESS : check_not_sequential(file);

    if (code || call->form & WRITES)
        return code ? code : check_writable(file);
    if (file->amode & MPI_MODE_WRONLY)
        return fail(MPI_ERR_ACCESS, "\"%s\" was opened with MPI_MODE_WRONLY", file->name);
    return MPI_SUCCESS;
}

static int measure(struct file_access *access)
{
    const struct view *view = &access->file->view;
    MPI_Count size;
    int code =
        representation_of_type(view->representation, access->memory.type, &access->stored_type);

    if (code)
        return code;
    if (__builtin_mul_overflow(access->memory.count, access->stored_type->size, &size))
        return fail(MPI_ERR_COUNT, "count is more than a file can hold");
    if ((size_t)size % view->etype_size != 0)
        return fail(MPI_ERR_TYPE, "the data have %jd bytes, so they are not made of etypes of %zu",
                    (intmax_t)size, view->etype_size);

    access->size = view->layout.tile_size > 0 ? (size_t)size : 0;
    return MPI_SUCCESS;
}

/* Finds the position, and moves the pointer past what was asked for, as the standard says. */
static int place(const struct call *call, struct file_access *access)
{
    struct file *file = call->file;
    MPI_Offset etypes = (MPI_Offset)(access->size / file->view.etype_size);
    MPI_Offset offset = call->form & AT_OFFSET ? call->offset : file->position;
    int code = MPI_SUCCESS;

    if (call->form & IN_ORDER)
        code = shared_pointer_deal(file, etypes, &offset);
    else if (call->form & AT_SHARED)
        code = shared_pointer_update(file, MPI_SUM, etypes, &offset);

    if (!code)
        code = view_position(&file->view, offset, access->size, &access->position);
    if (!code && !(call->form & (AT_OFFSET | AT_SHARED | IN_ORDER)))
        file->position += etypes;
    return code;
}

/* A rank whose arguments are wrong still takes part, with no data, so that the others can end. */
static int carry_out(const struct call *call, struct outcome *outcome)
{
    struct file_access access = {call->file, call->form & WRITES,
                                 .memory = {call->buffer, call->count, object_retain(call->type)}};
    int code = check_mode(call);
    int joined = MPI_SUCCESS;

    if (!code)
        code = measure(&access);
    if (!code)
        code = place(call, &access);
    else if (call->form & IN_ORDER)
        shared_pointer_deal(call->file, 0, &(MPI_Offset){0});

    if (code)
        access.position = access.size = 0;
    if (call->form & TOGETHER)
        joined = transfer_together(&access, outcome);
    else
        *outcome = transfer_alone(&access);

    object_release(access.stored_type);
    object_release(call->type);
    return code ? code : joined;
}

static int report(const struct file *file, unsigned form, struct outcome outcome,
                  MPI_Status *status)
{
    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, (MPI_Count)outcome.moved, false);
    if (outcome.error == CONVERSION_FAILED)
        return fail(MPI_ERR_CONVERSION, "the data of \"%s\" could not be converted", file->name);
    return check_errno(outcome.error, form & WRITES ? "write" : "read", file->name);
}

int access_now(const struct call *call, MPI_Status *status)
{
    struct outcome outcome = {0};
    int code = carry_out(call, &outcome);
    int reported = report(call->file, call->form, outcome, status);

    return code ? code : reported;
}

/* A nonblocking access is carried out at once, and by this rank alone. The request keeps the
 * outcome. */
struct receipt {
    unsigned form;
    struct outcome outcome;
};

static int report_receipt(struct request *request, MPI_Status *status)
{
    const struct receipt *receipt = request->state;

    return report((struct file *)request->owner, receipt->form, receipt->outcome, status);
}

static int cancel_too_late(struct request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

int access_with_request(const struct call *call, struct request **request)
{
    static const struct request_class class = {
        .report = report_receipt, .cancel = cancel_too_late, .dispose = request_free_state};

    *request = request_with_state(&class, call->file, sizeof(struct receipt));
    if (!*request)
        return MPI_ERR_NO_MEM;

    struct receipt *receipt = (*request)->state;
    int code = carry_out(call, &receipt->outcome);

    receipt->form = call->form;
    complete(&(*request)->completion);
    if (code)
        request_destroy(*request);
    return code;
}

int access_begin(const struct call *call)
{
    int code = check_no_split(call->file);

    if (!code)
        code = carry_out(call, &call->file->split_outcome);
    if (!code)
        call->file->split_form = call->form;
    return code;
}

int access_end(const struct call *call, MPI_Status *status)
{
    struct file *file = call->file;

    if (file->split_form != call->form)
        return fail(MPI_ERR_OTHER, "no such split collective access to \"%s\" has begun",
                    file->name);

    file->split_form = 0;
    return report(file, call->form, file->split_outcome, status);
}
