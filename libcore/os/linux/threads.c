#include <keel/os/threads.h>

#include <dirent.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

long keel_os_thread_id(void)
{
    return gettid();
}

/* Reads the numbers that follow a label, at the start of a line of one of the thread's files. */
static bool read_numbers(long thread, const char *name, const char *label, uint64_t *numbers,
                         int count)
{
    char line[256];
    char *rest = NULL;

    snprintf(line, sizeof line, "/proc/self/task/%ld/%s", thread, name);
    FILE *file = fopen(line, "re");
    if (!file)
        return false;

    while (!rest && fgets(line, sizeof line, file))
        rest = strncmp(line, label, strlen(label)) == 0 ? line + strlen(label) : NULL;
    fclose(file);

    for (int i = 0; rest && i < count; i++) {
        char *end;

        numbers[i] = strtoull(rest, &end, 0);
        rest = end > rest ? end : NULL;
    }
    return rest;
}

static bool is_own_thread(long id)
{
    return tgkill(getpid(), (pid_t)id, 0) == 0;
}

/* Locks, conditions and semaphores wait on a private futex, and a join on its thread's id. */
static bool is_parked(long thread)
{
    enum {
        NUMBER,
        ADDRESS,
        OPERATION,
        VALUE,
        TIMEOUT,
        WORDS
    };
    uint64_t call[WORDS];

    if (!read_numbers(thread, "syscall", "", call, WORDS) || call[NUMBER] != SYS_futex)
        return false;

    int command = (int)call[OPERATION] & FUTEX_CMD_MASK;
    return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && !call[TIMEOUT] &&
           (call[OPERATION] & FUTEX_PRIVATE_FLAG || is_own_thread((long)call[VALUE]));
}

bool keel_os_threads_are_parked(bool (*is_exempt)(long id), uint64_t *sleeps)
{
    DIR *folder = opendir("/proc/self/task");
    bool are_parked = folder;

    for (const struct dirent *entry; are_parked && (entry = readdir(folder));) {
        long thread = strtol(entry->d_name, NULL, 10);
        uint64_t count = 0;

        if (thread > 0 && thread != gettid() && !is_exempt(thread))
            are_parked = is_parked(thread) &&
                         read_numbers(thread, "status", "voluntary_ctxt_switches:", &count, 1);
        *sleeps += count;
    }

    if (folder)
        closedir(folder);
    return are_parked;
}
