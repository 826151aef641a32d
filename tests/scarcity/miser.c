/* A library to preload, which refuses memory to one process of a job.
 *
 * MISER_VICTIM is a rank or "mpiexec". Its allocations are numbered from 1, and those from
 * MISER_FIRST to MISER_LAST fail. Each adds a byte to the file that MISER_TALLY names, if any. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN: the C library's own names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND */

static bool is_victim;
static const char *tally;
static long first;
static long last;
static atomic_long allocations;

static long number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void find_role(void)
{
    const char *rank = getenv("KEEL_RANK");
    const char *victim = getenv("MISER_VICTIM");

    tally = getenv("MISER_TALLY");
    first = number_in("MISER_FIRST");
    last = number_in("MISER_LAST");
    is_victim = victim && strcmp(victim, rank ? rank : program_invocation_short_name) == 0;
}

static void add_to_tally(void)
{
    int file = open(tally, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

    if (write(file, ".", 1) != 1)
        abort();
    close(file);
}

static bool refuses(void)
{
    long number = is_victim ? ++allocations : -1;

    if (is_victim && tally)
        add_to_tally();
    if (number < first || number > last)
        return false;

    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return refuses() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return refuses() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return refuses() ? NULL : __libc_realloc(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return refuses() ? NULL : __libc_memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
