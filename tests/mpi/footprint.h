/* What a process holds, for tests that it does not grow. */
#ifndef KEEL_TESTS_FOOTPRINT_H
#define KEEL_TESTS_FOOTPRINT_H

#include "check.h"

#include <dirent.h>
#include <malloc.h>

struct footprint {
    long heap_bytes;
    long shared_kilobytes;
    long mapped_kilobytes;
    long descriptors;
};

static inline struct footprint footprint(void)
{
    struct mallinfo2 heap = mallinfo2();
    struct footprint now = {
        .heap_bytes = (long)(heap.uordblks + heap.hblkhd),
        .shared_kilobytes = kilobytes_in("/proc/self/status", "RssShmem:"),
        .mapped_kilobytes = kilobytes_in("/proc/self/status", "VmSize:"),
    };
    DIR *folder = opendir("/proc/self/fd");

    CHECK(folder != NULL);
    while (readdir(folder))
        now.descriptors++;
    closedir(folder);
    return now;
}

/* After a warm-up, so many rounds leave behind less than a leak of one small block each would. */
static inline void check_stays_flat(void (*round)(void), int rounds)
{
    for (int i = 0; i < rounds / 3; i++)
        round();

    struct footprint before = footprint();
    for (int i = 0; i < rounds; i++)
        round();
    struct footprint after = footprint();

    CHECK_EQUAL(after.descriptors, before.descriptors);
    if (is_sanitized())
        return;

    CHECK(after.heap_bytes - before.heap_bytes < 24L * rounds + 8192);
    CHECK(after.shared_kilobytes - before.shared_kilobytes < 2048);

    /* The helper thread's first allocation maps a heap of 64 MB. */
    CHECK((after.mapped_kilobytes - before.mapped_kilobytes + 4096) % 65536 < 8192);
}

#endif
