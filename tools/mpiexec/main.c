/* mpiexec: reads the command line, and runs the job that it describes. */
#include "request.h"

#include "relay/relay.h"
#include "words.h"

#include <keel/core/log.h>
#include <keel/core/settings.h>

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void refuse(const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    say("mpiexec", "%s", text);
    _exit(EXIT_FAILURE);
}

/* Otherwise the job's own descriptors would take the place of those that were closed. */
static void fill_standard_streams(void)
{
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            _exit(EXIT_FAILURE);
}

/* Faults in the settings are found here, once, before any rank can find them. */
static void start_core(const struct texts *overrides)
{
    struct keel_error error;

    keel_set_reporter(show_notice);
    if (!keel_core_start((const char *const *)overrides->items, &error) ||
        !keel_export_overrides(&error)) {
        say("keel", "%s", error.text);
        _exit(EXIT_FAILURE);
    }
    keel_log_identify("mpiexec");
}

int main(int count, char **words)
{
    static struct request request = {.launch.plan.binding.cpu_set = ""};
    const char *timeout = getenv("MPIEXEC_TIMEOUT");

    fill_standard_streams();
    if (count == 2 && strcmp(words[1], RELAY_OPTION) == 0)
        _exit(run_relay());

    if (timeout && *timeout)
        request.launch.timeout_seconds = parse_number("MPIEXEC_TIMEOUT", timeout, 0, INT_MAX);
    parse_command_line(&request, words + (count > 0));
    apply_foreign_variables(&request);

    start_core(&request.overrides);
    lay_out_job(&request);

    /* Nothing is buffered, and the libraries' destructors would only add to each job's time. */
    _exit(run_job(&request.launch));
}
