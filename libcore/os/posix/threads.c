#include <keel/os/threads.h>

long keel_os_thread_id(void)
{
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the other side writes it */
bool keel_os_threads_are_parked(bool (*is_exempt)(long id), uint64_t *sleeps)
{
    (void)is_exempt;
    (void)sleeps;
    return false;
}
