/* The hosts and slots that a batch system or an operator has granted, from the environment. */
#include "request.h"

#include "common/wireup.h"
#include "launch/protocol.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

struct allocation {
    struct request *request;
    struct share *shares;
    const char *variable;
};

/* Cuts "(xN)" off a count, and gives N. */
static int cut_repeats(const char *place, char *count)
{
    char *repeats = strstr(count, "(x");
    size_t length = strlen(count);

    if (!repeats || count[length - 1] != ')')
        return 1;

    *repeats = '\0';
    count[length - 1] = '\0';
    return parse_number(place, repeats + 2, 1, HOST_LIMIT);
}

/* The counts are as in "2(x3),1". */
static void read_slurm(struct allocation *allocation, const char *list)
{
    const char *place =
        getenv("SLURM_TASKS_PER_NODE") ? "SLURM_TASKS_PER_NODE" : "SLURM_JOB_CPUS_PER_NODE";
    const char *given = getenv(place);
    struct texts names = {0};
    struct texts counts = {0};
    int index = 0;

    expand_node_list(&names, allocation->variable, list);
    split_text(&counts, given ? given : "", ",");

    for (int group = 0; group < counts.count; group++) {
        int repeats = cut_repeats(place, counts.items[group]);
        int slots = parse_number(place, counts.items[group], 1, RANK_LIMIT);

        if (repeats > names.count - index)
            refuse("%s counts more hosts than the %d of %s", place, names.count,
                   allocation->variable);
        for (; repeats > 0; repeats--)
            add_host(allocation->request, &allocation->shares, allocation->variable,
                     names.items[index++], slots);
    }

    /* Inside a step, the counts are only those of the step's own hosts. */
    for (; index < names.count; index++)
        add_host(allocation->request, &allocation->shares, allocation->variable, names.items[index],
                 0);
    free_texts(&names);
    free_texts(&counts);
}

static void add_counted_host(struct allocation *allocation, const char *place, char **words)
{
    if (!words[1])
        refuse("%s: the host \"%.300s\" has no number of slots", place, words[0]);
    add_host(allocation->request, &allocation->shares, place, words[0],
             parse_number(place, words[1], 1, RANK_LIMIT));
}

/* The line is HOST SLOTS QUEUE PROCESSORS. */
static void add_grid_engine_line(void *allocation, const char *place, char **words)
{
    add_counted_host(allocation, place, words);
    while (*words)
        free(*words++);
}

static void read_grid_engine(struct allocation *allocation, const char *path)
{
    read_lines(path, add_grid_engine_line, allocation);
}

/* Each line is one slot, even if it is its host's only one. */
static void read_pbs(struct allocation *allocation, const char *path)
{
    add_host_file(allocation->request, &allocation->shares, path);

    for (struct share *share = allocation->shares; share; share = share->hh.next)
        share->slots += share->slots == 0;
}

static void read_lsf(struct allocation *allocation, const char *pairs)
{
    struct texts words = {0};

    split_text(&words, pairs, " \t");
    for (int index = 0; index < words.count; index += 2)
        add_counted_host(allocation, allocation->variable, words.items + index);
    free_texts(&words);
}

static void read_hostfile(struct allocation *allocation, const char *path)
{
    add_host_file(allocation->request, &allocation->shares, path);
}

static const struct {
    const char *variable;
    void (*read)(struct allocation *allocation, const char *value);
} sources[] = {
    {"OMPI_MCA_orte_default_hostfile", read_hostfile},
    {"PRTE_MCA_prte_default_hostfile", read_hostfile},
    {"HYDRA_HOST_FILE", read_hostfile},
    {"I_MPI_HYDRA_HOST_FILE", read_hostfile},
    {"SLURM_JOB_NODELIST", read_slurm},
    {"PE_HOSTFILE", read_grid_engine},
    {"PBS_NODEFILE", read_pbs},
    {"LSB_MCPU_HOSTS", read_lsf},
};

struct share *read_allocation(struct request *request)
{
    struct allocation allocation = {.request = request};

    for (size_t index = 0; index < sizeof sources / sizeof *sources; index++) {
        const char *value = getenv(sources[index].variable);

        if (!value || !*value)
            continue;

        allocation.variable = sources[index].variable;
        sources[index].read(&allocation, value);
        if (!allocation.shares)
            refuse("%s names no host", allocation.variable);
        break;
    }
    return allocation.shares;
}
