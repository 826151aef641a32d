#include <keel/os/memory.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

int keel_os_memory_file(void)
{
    return memfd_create("keel-arena", MFD_CLOEXEC);
}

bool keel_os_punch_hole(int file, uint64_t offset, uint64_t size)
{
    int mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;

    return TEMP_FAILURE_RETRY(fallocate(file, mode, (off_t)offset, (off_t)size)) == 0;
}

void keel_os_omit_from_dumps(void *mapping, size_t size)
{
    madvise(mapping, size, MADV_DONTDUMP);
}

uint64_t keel_os_total_memory(void)
{
    struct sysinfo machine;

    if (sysinfo(&machine) != 0)
        return UINT64_MAX;
    return ((uint64_t)machine.totalram + machine.totalswap) * machine.mem_unit;
}
