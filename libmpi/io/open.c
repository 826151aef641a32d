/* Opening, closing and deleting files. */
#include "api/checks.h"
#include "engine/lock.h"
#include "error/handler.h"
#include "io/access.h"
#include "procedures.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ACCESS_MODES (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR)
#define ALL_MODES                                                                                  \
    (ACCESS_MODES | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |                   \
     MPI_MODE_UNIQUE_OPEN | MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND)

static void destroy(struct object *object)
{
    struct file *file = (struct file *)object;

    if (file->disk.descriptor >= 0)
        close(file->disk.descriptor);
    pthread_mutex_destroy(&file->disk.guard);

    view_release(&file->view);
    object_release(file->comm);
    object_release(object->errhandler);
    free(file->workspace);
    free(file->intents);
    free(file->doomed_path);
    free(file->name);
    free(file);
}

struct file null_file = {.object = PREDEFINED_OBJECT(&file_class, 280)};

struct object_class file_class = {
    .predefined = (struct object *[]){&null_file.object},
    .predefined_count = 1,
    .null_handle = MPI_FILE_NULL,
    .noun = "file",
    .null_name = "MPI_FILE_NULL",
    .error = MPI_ERR_FILE,
    .destroy = destroy,
};

__attribute__((constructor)) static void set_default_handler(void)
{
    null_file.object.errhandler = object_find(&errhandler_class, MPI_ERRORS_RETURN);
}

/* Other MPIs let a name begin with the kind of its file system. */
static const char *path_in(const char *filename)
{
    static const char prefixes[][8] = {"ufs:", "nfs:", "lustre:", "gpfs:", "xfs:"};

    for (size_t i = 0; i < LENGTH_OF(prefixes); i++)
        if (strncmp(filename, prefixes[i], strlen(prefixes[i])) == 0)
            return filename + strlen(prefixes[i]);
    return filename;
}

static int check_amode(int amode)
{
    const char *fault = NULL;

    if (amode & ~ALL_MODES)
        fault = "has a bit that is no mode of a file";
    else if (__builtin_popcount((unsigned)amode & ACCESS_MODES) != 1)
        fault = "must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR";
    else if (amode & MPI_MODE_RDONLY && amode & (MPI_MODE_CREATE | MPI_MODE_EXCL))
        fault = "has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL";
    else if (amode & MPI_MODE_RDWR && amode & MPI_MODE_SEQUENTIAL)
        fault = "has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL";
    return fault ? fail(MPI_ERR_AMODE, "amode is %d, which %s", amode, fault) : MPI_SUCCESS;
}

static int file_new(struct comm *parent, const char *filename, int amode, struct file **result)
{
    uint64_t context = comm_next_context(parent);
    int code = check_pointer("filename", filename);

    if (code)
        return code;

    struct file *file = *result = malloc(sizeof *file);
    if (!file)
        return fail_no_memory();

    *file = (struct file){
        .object = NEW_OBJECT(&file_class),
        .amode = amode,
        .name = strdup(path_in(filename)),
        .disk = {.descriptor = -1, .wants_lease = true, .guard = PTHREAD_MUTEX_INITIALIZER},
        .intents = calloc((size_t)parent->size, sizeof *file->intents),
    };
    file->object.errhandler = object_retain(null_file.object.errhandler);
    view_init(&file->view);

    if (!file->name || !file->intents)
        return fail_no_memory();
    return comm_new(context, parent->group, parent->group, errhandler_initial(), &file->comm);
}

/* A file that is only written is opened for reading too if it may be, for the sake of sieving. */
static int open_disk(struct file *file, int flags, int permissions, struct stat *status)
{
    struct disk *disk = &file->disk;
    int access = file->amode & MPI_MODE_RDONLY ? O_RDONLY : O_RDWR;

    disk->descriptor = open(file->name, access | flags | O_CLOEXEC, permissions);
    disk->is_readable = disk->descriptor >= 0;
    if (disk->descriptor < 0 && errno == EACCES && file->amode & MPI_MODE_WRONLY)
        disk->descriptor = open(file->name, O_WRONLY | flags | O_CLOEXEC, permissions);

    if (disk->descriptor < 0 || fstat(disk->descriptor, status) != 0)
        return errno;
    return S_ISDIR(status->st_mode) ? EISDIR : 0;
}

/* The program may change its folder before it closes the file. */
static int remember_path(struct file *file)
{
    char *folder = file->name[0] == '/' ? strdup("/") : getcwd(NULL, 0);
    int error = folder ? 0 : errno;

    if (folder && asprintf(&file->doomed_path, "%s/%s", folder, file->name) < 0) {
        file->doomed_path = NULL;
        error = ENOMEM;
    }
    free(folder);
    return error;
}

static int open_here(struct file *file, const struct info *info)
{
    bool is_first = file->comm->rank == 0;
    int permissions = hinted_permissions(info);
    struct stat status = {0};
    int flags = 0;

    if (is_first && file->amode & MPI_MODE_CREATE)
        flags = O_CREAT | (file->amode & MPI_MODE_EXCL ? O_EXCL : 0);

    unlock();
    int error = open_disk(file, flags, permissions, &status);
    if (!error && is_first && file->amode & MPI_MODE_DELETE_ON_CLOSE)
        error = remember_path(file);
    lock();

    file->position = file->amode & MPI_MODE_APPEND ? status.st_size : 0;
    hints_init(&file->hints, file->comm->size, (size_t)status.st_blksize);
    hints_update(&file->hints, file->comm->size, info);
    return error;
}

/* Rank 0 goes first, since only one rank can create a file exclusively. */
static int open_everywhere(struct file *file, struct comm *parent, const struct info *info)
{
    int error = parent->rank == 0 ? open_here(file, info) : 0;
    int code = mpi_bcast(&error, 1, datatype_of(MPI_INT), 0, parent, BLOCKING);

    if (!code && !error && parent->rank != 0)
        error = open_here(file, info);
    if (!code)
        code = file_agree(parent, check_errno(error, "open", file->name));
    return code ? code : shared_pointer_open(file, parent, file->position);
}

int mpi_file_open(struct comm *comm, const char *filename, int amode, struct info *info,
                  struct file **fh)
{
    int code = check_intra("comm", comm);

    if (!code)
        code = check_same(comm, "amode", amode);
    if (!code)
        code = check_amode(amode);
    if (!code)
        code = file_agree(comm, file_new(comm, filename, amode, fh));
    if (!code)
        code = open_everywhere(*fh, comm, info);

    if (code)
        object_release(*fh);
    return blame_null_file(code);
}

static int delete_path(const char *path, const char *name)
{
    unlock();
    int error = unlink(path) == 0 ? 0 : errno;
    lock();

    return check_errno(error, "delete", name);
}

static int close_disk(struct file *file)
{
    int descriptor = file->disk.descriptor;

    file->disk.descriptor = -1;
    unlock();
    int error = close(descriptor) == 0 || errno == EINTR ? 0 : errno;
    lock();

    return check_errno(error, "finish writing", file->name);
}

/* A close that fails has closed the file all the same, and another only frees the handle. */
int mpi_file_close(struct file *fh)
{
    int code = check_no_split(fh);

    if (code || fh->disk.descriptor < 0)
        return code;

    int closed = close_disk(fh);
    if ((code = shared_pointer_close(fh)))
        return code;

    if (fh->doomed_path)
        code = delete_path(fh->doomed_path, fh->name);
    if (fh->amode & MPI_MODE_DELETE_ON_CLOSE)
        code = file_agree(fh->comm, code);
    return code ? code : closed;
}

int mpi_file_delete(const char *filename, struct info *info)
{
    int code = check_pointer("filename", filename);

    (void)info;
    return blame_null_file(code ? code : delete_path(path_in(filename), filename));
}
