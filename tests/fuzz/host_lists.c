/* Reads bytes as a hostfile, a list of hosts and each batch system's allocation. A host that is
 * accepted must be safe on a remote shell's command line. */
#undef NDEBUG
#include "request.h"

#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static jmp_buf refusal;
static struct request request;
static char path[32];

void refuse(const char *format, ...)
{
    (void)format;
    longjmp(refusal, 1);
}

/* mpiexec exits at a refusal, so it frees nothing then. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

static void check_and_forget_hosts(void)
{
    struct machine *first = request.machines;

    HASH_CLEAR(hh, request.machines);
    for (struct machine *machine = first, *next; machine; machine = next) {
        assert(*machine->host.name && *machine->host.name != '-' && *machine->host.user != '-');
        assert(!strpbrk(machine->host.name, " \n'\"$;[]") && strlen(machine->host.name) <= 255);
        next = machine->hh.next;
        free((char *)machine->host.name);
        free(machine);
    }
    request = (struct request){0};
}

static void read_as(int kind, char *text)
{
    static const char *const variables[] = {"PE_HOSTFILE", "PBS_NODEFILE", "HYDRA_HOST_FILE",
                                            "LSB_MCPU_HOSTS", "SLURM_JOB_NODELIST"};
    char *counts = kind == 4 ? strchr(text, '\n') : NULL;

    if (kind == 5) {
        add_host_list(&request, &request.shared.hosts, text);
        return;
    }

    for (int index = 0; index < 5; index++)
        unsetenv(variables[index]);
    if (counts)
        *counts++ = '\0';
    setenv("SLURM_TASKS_PER_NODE", counts ? counts : "", 1);
    setenv(variables[kind], kind < 3 ? path : text, 1);
    read_allocation(&request);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    if (size == 0)
        return 0;

    char *text = strndup(data + 1, size - 1);
    int file = memfd_create("hosts", 0);

    assert(write(file, data + 1, size - 1) == (ssize_t)size - 1);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (setjmp(refusal) == 0)
        read_as((unsigned char)data[0] % 6, text);

    check_and_forget_hosts();
    close(file);
    free(text);
    return 0;
}
