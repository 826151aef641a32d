#include <keel/os/remote.h>

#include <sys/uio.h>

bool keel_os_read_remote(pid_t process, void *to, uint64_t from, size_t size)
{
    /* One call moves less than 2 GiB. */
    for (size_t done = 0; done < size;) {
        struct iovec local = {(char *)to + done, size - done};
        struct iovec remote = {(void *)(uintptr_t)(from + done), size - done};
        ssize_t moved = process_vm_readv(process, &local, 1, &remote, 1, 0);

        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}
