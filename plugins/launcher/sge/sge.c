/* Makes one task of the running Grid Engine job on the host. Its parallel environment must have
 * control_slaves set. */
#include "../common/carrier.h"

#include <stdlib.h>
#include <unistd.h>

static bool reaches(const struct keel_destination *destination)
{
    (void)destination;
    return getenv("SGE_ROOT") && getenv("JOB_ID") && getenv("PE_HOSTFILE");
}

/* A job's PATH need not hold Grid Engine's own programs. */
static void add_qrsh(struct command *command)
{
    const char *folder = getenv("SGE_BINARY_PATH");
    char path[4096];

    snprintf(path, sizeof path, "%s/qrsh", folder ? folder : "");
    add_word(command, "%s", folder && access(path, X_OK) == 0 ? path : "qrsh");
}

static bool start(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error)
{
    struct command command = {0};

    add_qrsh(&command);
    add_word(&command, "-inherit");
    add_word(&command, "%s", destination->host);
    add_for_shell(&command, destination->command);
    return start_carrier(&command, stream, error);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_launcher launcher = {sizeof launcher, reaches, start, .nests = false};
    static const struct keel_plugin plugin = {sizeof plugin, "launcher", "sge", &launcher};

    (void)host;
    return &plugin;
}
