/* Makes one step of the running Slurm job on the host, so that Slurm accounts for its ranks. */
#include "../common/carrier.h"

#include <stdlib.h>

static bool reaches(const struct keel_destination *destination)
{
    (void)destination;
    return getenv("SLURM_JOB_ID");
}

static bool start(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error)
{
    struct command command = {0};

    /* srun takes defaults from these, which would change the stream or the step's shape. */
    add_words_of(&command, "env -u SLURM_LABELIO -u SLURM_STDINMODE -u SLURM_STDOUTMODE "
                           "-u SLURM_STDERRMODE -u SLURM_HOSTFILE -u SLURM_DISTRIBUTION "
                           "-u SLURM_NTASKS_PER_NODE -u SRUN_CPUS_PER_TASK");
    add_words_of(&command, "srun --nodes=1 --ntasks=1 --overlap --whole --cpu-bind=none --mpi=none "
                           "--unbuffered --quiet --chdir=/ --job-name=keel");
    add_word(&command, "--nodelist=%s", destination->host);

    for (const char *const *word = destination->command; *word; word++)
        add_word(&command, "%s", *word);
    return start_carrier(&command, stream, error);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_launcher launcher = {sizeof launcher, reaches, start, .nests = false};
    static const struct keel_plugin plugin = {sizeof plugin, "launcher", "slurm", &launcher};

    (void)host;
    return &plugin;
}
