/* POSIX has no such call. */
#include <keel/os/remote.h>

bool keel_os_read_remote(pid_t process, void *to, uint64_t from, size_t size)
{
    (void)process, (void)to, (void)from, (void)size;
    return false;
}
