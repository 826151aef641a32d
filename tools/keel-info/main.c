/* keel-info: what is installed, what can run, and how it is set. */
#include "info.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define BAD_USAGE 2

static const char help[] =
    "Usage: keel-info [--json] [--set NAME=VALUE]...\n"
    "Lists Keel's plugins, with the reason for each that cannot run, and every setting, with its\n"
    "value and where that came from. The exit status is 1 if the settings have errors.\n"
    "\n"
    "  --json            print JSON\n"
    "  --set NAME=VALUE  as for mpiexec\n"
    "  --help, --version\n";

static int report(const char *const *overrides, void (*print)(void))
{
    struct keel_error error;
    bool sound = keel_core_start(overrides, &error);

    print();
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int follow(int count, char **arguments, const char **overrides)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"set", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    void (*print)(void) = print_text;
    size_t override_count = 0;

    for (int option; (option = getopt_long_only(count, arguments, "hV", options, NULL)) != -1;) {
        switch (option) {
        case 'j':
            print = print_json;
            break;
        case 's':
            overrides[override_count++] = optarg;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        case 'V':
            puts("keel-info (Keel MPI) " KEEL_VERSION);
            return EXIT_SUCCESS;
        default:
            fputs("Try keel-info --help.\n", stderr);
            return BAD_USAGE;
        }
    }

    if (optind == count)
        return report(overrides, print);

    fprintf(stderr, "keel-info: \"%s\" is not an option; try --help\n", arguments[optind]);
    return BAD_USAGE;
}

int main(int count, char **arguments)
{
    const char **overrides = calloc((size_t)count + 1, sizeof *overrides);
    int status = overrides ? follow(count, arguments, overrides) : EXIT_FAILURE;

    if (!overrides || fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "keel-info: %s\n", strerror(errno));
        status = EXIT_FAILURE;
    }

    free(overrides);
    return status;
}
