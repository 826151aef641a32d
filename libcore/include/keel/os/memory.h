/* Memory that processes share through a descriptor. It has no name, so it needs no cleaning up. */
#ifndef KEEL_OS_MEMORY_H
#define KEEL_OS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An empty file in memory, closed on exec, or -1 and errno. */
int keel_os_memory_file(void);

/* Returns a range's pages to the system, so that it reads as zeros. Some systems cannot. */
bool keel_os_punch_hole(int file, uint64_t offset, uint64_t size);

/* Keeps a mapping out of core dumps, which would fill in all of its untouched pages. */
void keel_os_omit_from_dumps(void *mapping, size_t size);

/* The bytes of memory and swap that the machine has. */
uint64_t keel_os_total_memory(void);

#endif
