/* Logs in to the host with ssh, or with any program that is called as SHELL HOST COMMAND. */
#include "../common/carrier.h"

#include <string.h>

enum {
    UNANSWERED_LIMIT = 4
};

static const struct keel_host *services;

static bool reaches(const struct keel_destination *destination)
{
    (void)destination;
    return true;
}

static bool is_ssh(const char *program)
{
    const char *slash = strrchr(program, '/');

    return strcmp(slash ? slash + 1 : program, "ssh") == 0;
}

/* These follow the user's, since the first value that ssh is given holds. Its own check on the
 * server is for paths that Keel cannot watch, as through a jump host, and is the more patient. */
static void add_ssh_options(struct command *command, int outage_seconds)
{
    add_words_of(command, "-T -x");
    add_word(command, "-oConnectTimeout=%d", outage_seconds);
    add_word(command, "-oServerAliveInterval=%d", outage_seconds / 2 + 1);
    add_word(command, "-oServerAliveCountMax=%d", UNANSWERED_LIMIT);
}

static bool start(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error)
{
    struct command command = {0};

    add_words_of(&command, services->text_setting(services, "shell"));
    if (command.count == 0)
        return keel_fail(error, "launcher.ssh.shell names no program");

    add_words_of(&command, services->text_setting(services, "options"));
    if (is_ssh(command.words[0]))
        add_ssh_options(&command, destination->outage_seconds);

    if (destination->port) {
        add_word(&command, "-p");
        add_word(&command, "%d", destination->port);
    }
    if (*destination->user) {
        add_word(&command, "-l");
        add_word(&command, "%s", destination->user);
    }
    add_word(&command, "%s", destination->host);
    add_for_shell(&command, destination->command);
    return start_carrier(&command, stream, error);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_launcher launcher = {sizeof launcher, reaches, start, .nests = true};
    static const struct keel_plugin plugin = {sizeof plugin, "launcher", "ssh", &launcher};

    services = host;
    return &plugin;
}
