/* POSIX cannot fence another thread, so every hot path keeps its own fence. */
#include <keel/os/fence.h>

#include <stdatomic.h>

bool keel_os_allow_fences(void)
{
    return false;
}

void keel_os_fence_threads(void)
{
    atomic_thread_fence(memory_order_seq_cst);
}

bool keel_os_fence_processes(void)
{
    return false;
}
