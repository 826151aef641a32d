#include "rank/foreign.h"

#include <stdlib.h>
#include <string.h>

#define JOINED_VARIABLE "KEEL_JOB_JOINED"

struct launcher {
    const char *name;
    const char *rank_variable;
    const char *size_variable;  /* NULL if it does not tell */
    const char *shell_variable; /* set when it runs only an interactive shell; or NULL */
};

/* The innermost launcher comes first: the others may run inside a step of Slurm's. A batch script
 * has SLURM_PROCID and SLURM_NTASKS too, but only srun's tasks have SLURM_STEP_NUM_TASKS. */
static const struct launcher launchers[] = {
    {"Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL},
    {"a PMI launcher, such as MPICH's or Intel MPI's mpiexec", "PMI_RANK", "PMI_SIZE", NULL},
    {"MVAPICH's mpirun_rsh", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NULL},
    {"Slurm's srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_PTY_PORT"},
    {"a PMIx launcher", "PMIX_RANK", NULL, NULL},
    {"a PMI launcher", "PMI_ID", NULL, NULL},
};

static long number_in(const char *variable)
{
    const char *value = getenv(variable);

    return value ? strtol(value, NULL, 10) : 0;
}

static const char *text_in(const char *variable)
{
    const char *value = getenv(variable);

    return value ? value : "";
}

/* It differs from one launch to the next, so a rank can still run a launcher of its own. */
struct launch_name {
    char text[400];
};

static struct launch_name name_launch(void)
{
    struct launch_name name;

    snprintf(name.text, sizeof name.text, "%s/%s/%s/%s", text_in("SLURM_STEP_ID"),
             text_in("PMI_SIZE"), text_in("PMI_FD"), text_in("PMIX_NAMESPACE"));
    return name;
}

void hide_foreign_launcher(void)
{
    setenv(JOINED_VARIABLE, name_launch().text, 1);
}

static const struct launcher *find_launcher(void)
{
    /* Our own mpiexec sets Open MPI's variables too. */
    if (getenv("KEEL_SIZE") || getenv("KEEL_JOB"))
        return NULL;
    if (strcmp(text_in(JOINED_VARIABLE), name_launch().text) == 0)
        return NULL;

    for (size_t index = 0; index < sizeof launchers / sizeof *launchers; index++) {
        const struct launcher *launcher = &launchers[index];

        if (!getenv(launcher->rank_variable))
            continue;
        if (!launcher->size_variable)
            return launcher;
        if (launcher->shell_variable && getenv(launcher->shell_variable))
            return NULL;
        if (getenv(launcher->size_variable))
            return number_in(launcher->size_variable) > 1 ? launcher : NULL;
    }
    return NULL;
}

bool has_foreign_launcher(void)
{
    return find_launcher();
}

bool refuse_foreign_launcher(struct keel_error *error)
{
    const struct launcher *launcher = find_launcher();

    return !launcher || keel_fail(error,
                                  "this program uses Keel, but was started by %s (%s is set), "
                                  "in a way that no kvs plugin can join; start it with Keel's "
                                  "mpiexec, or with srun --mpi=pmix or --mpi=pmi2 (see keel-info)",
                                  launcher->name, launcher->rank_variable);
}

bool is_silent_foreign_rank(void)
{
    const struct launcher *launcher = find_launcher();

    return launcher && number_in(launcher->rank_variable) != 0;
}
