/* What can be asked of, and done to, an open file as a whole. */
#include "io/file.h"

#include "api/checks.h"
#include "engine/lock.h"
#include "error/handler.h"
#include "op/op.h"
#include "procedures.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int blame_null_file(int code)
{
    if (code)
        error_blame(&null_file);
    return code;
}

static int take_largest(struct comm *comm, int64_t *values, int count)
{
    return mpi_allreduce(MPI_IN_PLACE, values, count, datatype_of(MPI_INT64_T),
                         object_find(&op_class, MPI_MAX), comm, BLOCKING);
}

int file_exchange_codes(struct comm *comm, int code)
{
    int64_t worst = code ? (int64_t)code << 32 | comm->rank : 0;
    int exchanged = take_largest(comm, &worst, 1);

    if (code || exchanged)
        return exchanged;
    return worst ? fail_on_rank((int)worst, (int)(worst >> 32)) : MPI_SUCCESS;
}

int check_same(struct comm *comm, const char *name, int64_t value)
{
    int64_t bounds[2] = {value, ~value};
    int code = take_largest(comm, bounds, 2);

    if (!code && bounds[0] != ~bounds[1])
        return fail(MPI_ERR_NOT_SAME, "%s is %" PRId64 " on one rank and %" PRId64 " on another",
                    name, ~bounds[1], bounds[0]);
    return code;
}

int check_writable(const struct file *file)
{
    if (file->amode & MPI_MODE_RDONLY)
        return fail(MPI_ERR_READ_ONLY, "\"%s\" was opened with MPI_MODE_RDONLY", file->name);
    return MPI_SUCCESS;
}

int check_not_sequential(const struct file *file)
{
    if (file->amode & MPI_MODE_SEQUENTIAL)
        return fail(MPI_ERR_UNSUPPORTED_OPERATION, "\"%s\" was opened with MPI_MODE_SEQUENTIAL",
                    file->name);
    return MPI_SUCCESS;
}

int check_no_split(const struct file *file)
{
    if (file->split_form)
        return fail(MPI_ERR_OTHER, "a split collective access to \"%s\" has not been ended",
                    file->name);
    return MPI_SUCCESS;
}

static int truncate_to(int descriptor, MPI_Offset size)
{
    return ftruncate(descriptor, size) == 0 ? 0 : errno;
}

static int allocate_to(int descriptor, MPI_Offset size)
{
    return size > 0 ? posix_fallocate(descriptor, 0, size) : 0;
}

static int resize(struct file *file, MPI_Offset size, int (*change)(int, MPI_Offset))
{
    int code = check_same(file->comm, "size", size);
    int error = 0;

    if (!code)
        code = check_natural("size", size);
    if (!code)
        code = check_writable(file);
    if (!code)
        code = check_not_sequential(file);
    if (code)
        return code;

    unlock();
    while (file->comm->rank == 0 && (error = change(file->disk.descriptor, size)) == EINTR)
        continue;
    lock();
    return file_agree(file->comm, check_errno(error, "resize", file->name));
}

int mpi_file_set_size(struct file *fh, MPI_Offset size)
{
    return resize(fh, size, truncate_to);
}

int mpi_file_preallocate(struct file *fh, MPI_Offset size)
{
    return resize(fh, size, allocate_to);
}

int mpi_file_get_size(struct file *fh, MPI_Offset *size)
{
    unlock();
    int error = disk_size(&fh->disk, size);
    lock();

    return check_errno(error, "find the size of", fh->name);
}

int mpi_file_sync(struct file *fh)
{
    int code = check_no_split(fh);

    if (code)
        return code;

    unlock();
    int error = disk_sync(&fh->disk);
    lock();

    return check_errno(error, "write", fh->name);
}

int mpi_file_get_group(struct file *fh, struct group **group)
{
    return mpi_comm_group(fh->comm, group);
}

int mpi_file_get_amode(struct file *fh, int *amode)
{
    *amode = fh->amode;
    return MPI_SUCCESS;
}

int mpi_file_set_atomicity(struct file *fh, int flag)
{
    int code = check_same(fh->comm, "flag", flag != 0);

    if (!code)
        fh->is_atomic = flag;
    return code;
}

int mpi_file_get_atomicity(struct file *fh, int *flag)
{
    *flag = fh->is_atomic;
    return MPI_SUCCESS;
}

int mpi_file_create_errhandler(MPI_File_errhandler_function *file_errhandler_fn,
                               struct errhandler **errhandler)
{
    return errhandler_new(&file_class, (any_function *)file_errhandler_fn, errhandler);
}

int mpi_file_set_errhandler(struct file *file, struct errhandler *errhandler)
{
    return errhandler_set(file, errhandler);
}

int mpi_file_get_errhandler(struct file *file, struct errhandler **errhandler)
{
    return errhandler_get(file, errhandler);
}

int mpi_file_call_errhandler(struct file *fh, int errorcode)
{
    return errhandler_call(fh, "MPI_File_call_errhandler", errorcode);
}
