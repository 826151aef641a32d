/* Reading the private memory of another process of the same job. */
#ifndef KEEL_OS_REMOTE_H
#define KEEL_OS_REMOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Copies all of the bytes, or fails: the system may lack the call or refuse it. */
bool keel_os_read_remote(pid_t process, void *to, uint64_t from, size_t size);

#endif
