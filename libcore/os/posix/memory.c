#include <keel/os/memory.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int keel_os_memory_file(void)
{
    uint64_t unique;
    char name[32];

    if (getentropy(&unique, sizeof unique) != 0)
        return -1;
    snprintf(name, sizeof name, "/keel-arena-%016" PRIx64, unique);

    int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file >= 0)
        shm_unlink(name);
    return file;
}

bool keel_os_punch_hole(int file, uint64_t offset, uint64_t size)
{
    (void)file;
    (void)offset;
    (void)size;
    return false;
}

void keel_os_omit_from_dumps(void *mapping, size_t size)
{
    (void)mapping;
    (void)size;
}

uint64_t keel_os_total_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}
