/* The individual and the shared file pointer. */
#include "io/file.h"
#include "op/op.h"
#include "procedures.h"

int shared_pointer_open(struct file *file, struct comm *parent, MPI_Offset position)
{
    MPI_Offset *pointer;

    file->lone_position = position;
    if (parent->size == 1)
        return MPI_SUCCESS;

    int code = mpi_win_allocate(parent->rank == 0 ? sizeof *pointer : 0, 1, NULL, parent, &pointer,
                                &file->window);
    if (code)
        return code;

    if (parent->rank == 0)
        *pointer = position;
    code = mpi_win_lock_all(MPI_MODE_NOCHECK, file->window);
    return code ? code : mpi_barrier(parent, BLOCKING);
}

int shared_pointer_close(struct file *file)
{
    if (!file->window)
        return MPI_SUCCESS;

    int code = mpi_win_unlock_all(file->window);
    if (!code)
        code = mpi_win_free(file->window);

    object_release(file->window);
    file->window = NULL;
    return code;
}

int shared_pointer_update(struct file *file, MPI_Op op, MPI_Offset operand, MPI_Offset *before)
{
    if (!file->window) {
        *before = file->lone_position;
        file->lone_position =
            op == MPI_SUM ? (MPI_Offset)((uint64_t)*before + (uint64_t)operand) : operand;
        return MPI_SUCCESS;
    }

    int code = mpi_fetch_and_op(&operand, before, datatype_of(MPI_OFFSET), 0, 0,
                                object_find(&op_class, op), file->window);
    return code ? code : mpi_win_flush(0, file->window);
}

/* The last rank learns the total, and that all have come. */
int shared_pointer_deal(struct file *file, MPI_Offset etypes, MPI_Offset *offset)
{
    struct datatype *type = datatype_of(MPI_OFFSET);
    int last = file->comm->size - 1;
    MPI_Offset through = 0;
    MPI_Offset start = 0;
    int code =
        mpi_scan(&etypes, &through, 1, type, object_find(&op_class, MPI_SUM), file->comm, BLOCKING);

    if (!code && file->comm->rank == last)
        code = shared_pointer_update(file, MPI_SUM, through, &start);
    if (!code)
        code = mpi_bcast(&start, 1, type, last, file->comm, BLOCKING);

    *offset = (MPI_Offset)((uint64_t)start + (uint64_t)(through - etypes));
    return code;
}

/* The first etype that begins at or beyond the end of the file. */
static int find_end(struct file *file, MPI_Offset *end)
{
    const struct view *view = &file->view;
    size_t beyond = 1;
    MPI_Offset size;
    int code = mpi_file_get_size(file, &size);

    if (code || view->layout.tile_size == 0)
        return code;

    while (beyond < INT64_MAX / 2 && layout_reaches(&view->layout, 2 * beyond) &&
           layout_offset(&view->layout, beyond) < size)
        beyond *= 2;

    size_t position = layout_find(&view->layout, 0, beyond, size);
    *end = (MPI_Offset)((position + view->etype_size - 1) / view->etype_size);
    return MPI_SUCCESS;
}

static int seek(struct file *file, MPI_Offset offset, int whence, MPI_Offset *pointer)
{
    MPI_Offset target = whence == MPI_SEEK_CUR ? *pointer : 0;
    int code = check_not_sequential(file);

    if (!code && whence == MPI_SEEK_END)
        code = find_end(file, &target);
    else if (!code && whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR)
        code = fail(MPI_ERR_ARG,
                    "whence is %d, but must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
    if (code)
        return code;

    if (__builtin_add_overflow(target, offset, &target) || target < 0)
        return fail(MPI_ERR_ARG, "offset is %jd, which leads outside the view", (intmax_t)offset);
    *pointer = target;
    return MPI_SUCCESS;
}

int mpi_file_seek(struct file *fh, MPI_Offset offset, int whence)
{
    return seek(fh, offset, whence, &fh->position);
}

int mpi_file_get_position(struct file *fh, MPI_Offset *offset)
{
    *offset = fh->position;
    return check_not_sequential(fh);
}

int mpi_file_get_position_shared(struct file *fh, MPI_Offset *offset)
{
    return shared_pointer_update(fh, MPI_SUM, 0, offset);
}

int mpi_file_seek_shared(struct file *fh, MPI_Offset offset, int whence)
{
    MPI_Offset pointer = 0;
    int code = check_same(fh->comm, "offset", offset);

    if (!code)
        code = mpi_file_get_position_shared(fh, &pointer);
    if (!code)
        code = seek(fh, offset, whence, &pointer);

    code = file_agree(fh->comm, code);
    if (!code && fh->comm->rank == 0)
        code = shared_pointer_update(fh, MPI_REPLACE, pointer, &(MPI_Offset){0});
    return file_agree(fh->comm, code);
}
