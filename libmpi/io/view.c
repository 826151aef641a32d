/* Views. */
#include "api/checks.h"
#include "engine/lock.h"
#include "io/file.h"
#include "io/representation.h"
#include "op/op.h"
#include "procedures.h"

#include <sys/param.h>

void view_init(struct view *view)
{
    struct datatype *byte = datatype_of(MPI_BYTE);

    *view = (struct view){
        .representation = &native_representation, .etype_size = 1, .layout = layout_of(0, byte)};
    view->etype = object_retain(byte);
    view->filetype = object_retain(byte);
}

void view_release(struct view *view)
{
    object_release(view->etype);
    object_release(view->filetype);
    object_release(view->stored_filetype);
}

int view_position(const struct view *view, MPI_Offset offset, size_t size, size_t *position)
{
    MPI_Offset end;

    if (offset < 0)
        return check_natural("offset", offset);
    if (__builtin_mul_overflow(offset, view->etype_size, position) ||
        __builtin_add_overflow(*position, size, &end) ||
        !layout_reaches(&view->layout, (size_t)end))
        return fail(MPI_ERR_ARG, "at offset %" PRId64 " the view lies outside any file", offset);
    return MPI_SUCCESS;
}

/* The class is the one that programs know from other MPIs. A file that is only read may have any
 * order after the first byte, since no order can harm it. */
static int check_order(const struct file *file, const char *name, struct datatype *type)
{
    struct layout layout = layout_of(0, type);

    if (type->size == 0)
        return MPI_SUCCESS;
    if (type->true_lower_bound < 0)
        return fail(MPI_ERR_IO, "%s has a negative displacement", name);
    if (layout_offset(&layout, 0) != type->true_lower_bound)
        return fail(MPI_ERR_IO, "%s has displacements that decrease", name);
    if (!layout.tile_ascends && !(file->amode & MPI_MODE_RDONLY))
        return fail(MPI_ERR_IO, "%s overlaps itself or has displacements that decrease", name);
    return MPI_SUCCESS;
}

static int check_types(const struct file *file, const struct view *view)
{
    MPI_Count unit = view->etype->size;
    int code = check_committed("etype", view->etype);

    if (!code)
        code = check_committed("filetype", view->filetype);
    if (!code)
        code = check_order(file, "etype", view->etype);
    if (!code)
        code = check_order(file, "filetype", view->filetype);
    if (!code && (unit ? view->filetype->size % unit : view->filetype->size) != 0)
        return fail(MPI_ERR_TYPE,
                    "filetype has %" PRId64 " bytes, so it is not made of etypes of %" PRId64,
                    view->filetype->size, unit);
    return code;
}

static int lay_out(struct view *view)
{
    struct datatype *etype;
    MPI_Offset start;
    int code = representation_of_type(view->representation, view->etype, &etype);

    if (code)
        return code;

    view->etype_size = (size_t)MAX(etype->size, 1);
    object_release(etype);

    code = representation_of_type(view->representation, view->filetype, &view->stored_filetype);
    if (code)
        return code;

    if (__builtin_add_overflow(view->displacement, view->stored_filetype->true_lower_bound,
                               &start) ||
        start < 0)
        return fail(MPI_ERR_TYPE, "filetype has data outside the file");
    view->layout = layout_of(view->displacement, view->stored_filetype);
    return MPI_SUCCESS;
}

static int find_displacement(struct file *file, MPI_Offset *displacement)
{
    MPI_Offset offset;

    if (*displacement != MPI_DISPLACEMENT_CURRENT)
        return check_natural("disp", *displacement);
    if (!(file->amode & MPI_MODE_SEQUENTIAL))
        return fail(MPI_ERR_ARG,
                    "disp is MPI_DISPLACEMENT_CURRENT, which needs MPI_MODE_SEQUENTIAL");

    int code = mpi_file_get_position_shared(file, &offset);
    return code ? code : mpi_file_get_byte_offset(file, offset, displacement);
}

static int complete_view(struct file *file, struct view *view, const char *datarep)
{
    /* Every rank must have stopped moving the shared pointer. */
    int code = file->amode & MPI_MODE_SEQUENTIAL ? mpi_barrier(file->comm, BLOCKING) : MPI_SUCCESS;

    if (!code)
        code = check_no_split(file);
    if (!code)
        code = find_displacement(file, &view->displacement);
    if (!code)
        code = check_types(file, view);
    if (!code && !(view->representation = representation_named(datarep)))
        code = fail(MPI_ERR_UNSUPPORTED_DATAREP, "there is no representation \"%s\"", datarep);
    return code ? code : lay_out(view);
}

/* Resets the pointers, and settles whether writes must lock. */
static int start_afresh(struct file *file)
{
    int code = MPI_SUCCESS;

    file->position = 0;
    if (file->comm->rank == 0)
        code = shared_pointer_update(file, MPI_REPLACE, 0, &(MPI_Offset){0});

    unlock();
    disk_end_lease(&file->disk);
    lock();

    file->has_holes = file->view.layout.places.type;
    int agreed = mpi_allreduce(MPI_IN_PLACE, &file->has_holes, 1, datatype_of(MPI_C_BOOL),
                               object_find(&op_class, MPI_LOR), file->comm, BLOCKING);
    file->disk.wants_lease = !file->has_holes;
    return code ? code : agreed;
}

int mpi_file_set_view(struct file *fh, MPI_Offset disp, struct datatype *etype,
                      struct datatype *filetype, const char *datarep, struct info *info)
{
    struct view view = {disp, .etype = object_retain(etype), .filetype = object_retain(filetype)};
    int code = file_agree(fh->comm, complete_view(fh, &view, datarep));

    view_release(code ? &view : &fh->view);
    if (code)
        return code;

    fh->view = view;
    hints_update(&fh->hints, fh->comm->size, info);
    return start_afresh(fh);
}

int mpi_file_get_view(struct file *fh, MPI_Offset *disp, struct datatype **etype,
                      struct datatype **filetype, char *datarep)
{
    const char *name = representation_name(fh->view.representation);

    *disp = fh->view.displacement;
    *etype = object_retain(fh->view.etype);
    *filetype = object_retain(fh->view.filetype);
    memcpy(datarep, name, strlen(name) + 1);
    return MPI_SUCCESS;
}

int mpi_file_get_type_extent(struct file *fh, struct datatype *datatype, MPI_Count *extent)
{
    struct datatype *stored;
    int code = representation_of_type(fh->view.representation, datatype, &stored);

    if (!code) {
        *extent = stored->extent;
        object_release(stored);
    }
    return code;
}

int mpi_file_get_byte_offset(struct file *fh, MPI_Offset offset, MPI_Offset *disp)
{
    size_t position = 0;
    int code = view_position(&fh->view, offset, 1, &position);

    if (!code)
        *disp = layout_offset(&fh->view.layout, position);
    return code;
}
