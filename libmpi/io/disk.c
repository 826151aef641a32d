#include "io/disk.h"

#include "error/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct range all_data = {0, DISK_LIMIT};
static const struct range lease = {DISK_LIMIT, DISK_LIMIT + 1};
static const struct range refresher = {DISK_LIMIT + 1, DISK_LIMIT + 2};

struct outcome disk_move(const struct disk *disk, bool writes, MPI_Offset offset, char *bytes,
                         size_t size)
{
    size_t done = 0;

    while (done < size) {
        off_t place = offset + (off_t)done;
        ssize_t moved = writes ? pwrite(disk->descriptor, bytes + done, size - done, place)
                               : pread(disk->descriptor, bytes + done, size - done, place);

        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0)
            return (struct outcome){done, writes ? EIO : 0};
        else if (errno != EINTR)
            return (struct outcome){done, errno};
    }
    return (struct outcome){done, 0};
}

int disk_fetch(const struct disk *disk, struct range range, char *bytes)
{
    struct outcome read = disk_move(disk, false, range.start, bytes, range_size(range));

    memset(bytes + read.moved, 0, range_size(range) - read.moved);
    return read.error;
}

int disk_size(const struct disk *disk, MPI_Offset *size)
{
    struct stat status;

    if (fstat(disk->descriptor, &status) != 0)
        return errno;

    *size = status.st_size;
    return 0;
}

static struct flock lock_on(struct range range, int type)
{
    return (struct flock){.l_type = (short)type,
                          .l_whence = SEEK_SET,
                          .l_start = range.start,
                          .l_len = range.end - range.start};
}

/* These locks belong to the descriptor, so the program's own use of the file cannot drop them. */
static int set_lock(const struct disk *disk, int command, struct range range, int type)
{
    struct flock request = lock_on(range, type);

    while (fcntl(disk->descriptor, command, &request) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

int disk_sync(struct disk *disk)
{
    /* EINVAL comes from a device that keeps nothing back. */
    if (fsync(disk->descriptor) != 0 && errno != EINVAL && errno != EROFS)
        return errno;

    /* NFS forgets what it has cached when a lock is taken. */
    if (set_lock(disk, F_OFD_SETLK, refresher, F_RDLCK) == 0)
        set_lock(disk, F_OFD_SETLK, refresher, F_UNLCK);
    return 0;
}

int disk_lock(struct disk *disk, struct range range, bool is_exclusive)
{
    pthread_mutex_lock(&disk->guard);
    return set_lock(disk, F_OFD_SETLKW, range,
                    is_exclusive || !disk->is_readable ? F_WRLCK : F_RDLCK);
}

void disk_unlock(struct disk *disk, struct range range)
{
    set_lock(disk, F_OFD_SETLK, range, F_UNLCK);
    pthread_mutex_unlock(&disk->guard);
}

bool lacks_locks(int error)
{
    return error == ENOLCK || error == ENOSYS || error == EOPNOTSUPP || error == EINVAL;
}

bool disk_may_sieve(const struct disk *disk)
{
    struct flock question = lock_on(lease, F_WRLCK);

    return disk->is_readable && fcntl(disk->descriptor, F_OFD_GETLK, &question) == 0 &&
           question.l_type == F_UNLCK;
}

/* Locking all the data for a moment shows that nobody is in the middle of sieving. */
static bool take_lease(const struct disk *disk)
{
    int error = set_lock(disk, F_OFD_SETLK, (struct range){0, lease.end}, F_RDLCK);

    if (!error)
        set_lock(disk, F_OFD_SETLK, all_data, F_UNLCK);
    return !error || lacks_locks(error);
}

bool disk_is_leased(struct disk *disk)
{
    if (disk->wants_lease && !disk->has_lease) {
        pthread_mutex_lock(&disk->guard);
        disk->has_lease = disk->has_lease || take_lease(disk);
        pthread_mutex_unlock(&disk->guard);
    }
    return disk->has_lease;
}

void disk_end_lease(struct disk *disk)
{
    if (atomic_exchange(&disk->has_lease, false))
        set_lock(disk, F_OFD_SETLK, lease, F_UNLCK);
}

static int class_of(int error)
{
    switch (error) {
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EDQUOT:
        return MPI_ERR_QUOTA;
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
        return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case EBUSY:
    case ETXTBSY:
        return MPI_ERR_FILE_IN_USE;
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
        return MPI_ERR_BAD_FILE;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    case ESPIPE:
    case ENOSYS:
    case EOPNOTSUPP:
        return MPI_ERR_UNSUPPORTED_OPERATION;
    default:
        return MPI_ERR_IO;
    }
}

int check_errno(int error, const char *action, const char *name)
{
    if (!error)
        return MPI_SUCCESS;
    return fail(class_of(error), "cannot %s \"%.300s\": %s", action, name, strerror(error));
}
