#include <keel/os/fence.h>

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool keel_os_allow_fences(void)
{
    return membarrier(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED) &&
           membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void keel_os_fence_threads(void)
{
    /* A filter installed since may refuse the call. No core holds a store back for this long. */
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        usleep(1000);
}

bool keel_os_fence_processes(void)
{
    return membarrier(MEMBARRIER_CMD_GLOBAL_EXPEDITED);
}
