#include "common/arena_file.h"

#include <keel/os/memory.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MEGABYTE (UINT64_C(1) << 20)
#define FULL_FILE_SIZE (UINT64_C(1) << 62)

uint64_t arena_mapped_size(int local_size, uint64_t file_size)
{
    uint64_t wanted = 16 * MEGABYTE * ((uint64_t)local_size + 1);
    uint64_t half = file_size / 2 / MEGABYTE * MEGABYTE;

    return wanted < half ? wanted : half;
}

uint64_t arena_vitals_offset(int local_rank)
{
    return ARENA_UNIT * ((uint64_t)local_rank + 1);
}

/* Growing a file past the limit would raise SIGXFSZ. */
static uint64_t largest_file_size(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur > FULL_FILE_SIZE)
        return FULL_FILE_SIZE;
    return limit.rlim_cur;
}

int create_arena_file(int local_size, struct keel_error *error)
{
    uint64_t size = largest_file_size();
    uint64_t least = 4 * MEGABYTE * ((uint64_t)local_size + 1);

    if (size < least) {
        keel_fail(error,
                  "the file size limit of %" PRIu64 " bytes also binds shared memory, of which the "
                  "job needs %" PRIu64 " MB; raise it with ulimit -f",
                  size, least / MEGABYTE);
        return -1;
    }

    int file = above_standard_streams(keel_os_memory_file());
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        return file;

    keel_fail(error, "cannot make the node's shared memory: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;

    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}
