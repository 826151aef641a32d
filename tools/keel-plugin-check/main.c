/* keel-plugin-check: the command line. */
#include "launcher.h"
#include "witness.h"

#include <keel/core/settings.h>

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BAD_USAGE 2

static const char help[] =
    "Usage: keel-plugin-check [OPTION]... PLUGIN [-- LAUNCHER...]\n"
    "Checks that a plugin keeps the promises of Keel's plugin API, and says which it breaks.\n"
    "PLUGIN is an installed one, as in transport.tcp, or a descriptor, as in build/kvs-mine.ini.\n"
    "LAUNCHER is the command that starts ranks for a kvs exchange, as in srun --mpi=pmix -n 3.\n"
    "\n"
    "  -n, --ranks N      run jobs of N ranks (default 3)\n"
    "  --host A,B         deal the ranks out to these hosts; a launcher is tried on the first\n"
    "  --set NAME=VALUE   as for mpiexec\n"
    "  --only CHECK,...   run only these checks\n"
    "  --timeout SECONDS  when a check counts as hung (default 60)\n"
    "  --help, --version\n"
    "\n"
    "The exit status is 0 if no check failed, 1 if one did, and 2 if none could be run.\n";

struct request request = {.ranks = 3, .seconds = 60};

/* The driver gives this to the processes that it starts. */
static const char *check_to_perform;

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("keel-plugin-check: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(BAD_USAGE);
}

static int number_for(const char *option, int least, int most)
{
    char *end;
    long number = strtol(optarg, &end, 10);

    if (*end || number < least || number > most)
        refuse("%s takes a number from %d to %d, not \"%s\"", option, least, most, optarg);
    return (int)number;
}

static void follow_option(int option, const char ***next_override)
{
    switch (option) {
    case 'n':
        request.ranks = number_for("--ranks", 2, RANK_LIMIT);
        break;
    case 't':
        request.seconds = number_for("--timeout", 1, 86400);
        break;
    case 'H':
        request.hosts = optarg;
        break;
    case 'o':
        request.only = optarg;
        break;
    case 's':
        *(*next_override)++ = optarg;
        break;
    case 'P':
        check_to_perform = optarg;
        break;
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    case 'V':
        puts("keel-plugin-check (Keel MPI) " KEEL_VERSION);
        exit(EXIT_SUCCESS);
    default:
        refuse("try --help");
    }
}

/* Gives the word that names the plugin. */
static const char *read_arguments(int count, char **arguments, const char **overrides)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'},
        {"host", required_argument, NULL, 'H'},
        {"set", required_argument, NULL, 's'},
        {"only", required_argument, NULL, 'o'},
        {"timeout", required_argument, NULL, 't'},
        {"perform", required_argument, NULL, 'P'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    int own = 1;

    while (own < count && strcmp(arguments[own], "--") != 0)
        own++;
    if (own + 1 < count)
        request.launcher = arguments + own + 1;

    for (int option; (option = getopt_long(own, arguments, "n:hV", options, NULL)) != -1;)
        follow_option(option, &overrides);

    if (optind != own - 1)
        refuse("name one plugin, as in transport.tcp; try --help");
    return arguments[optind];
}

/* Puts a descriptor's folder first among those searched, and gives the file's name. */
static const char *search_beside(const char *descriptor)
{
    const char *slash = strrchr(descriptor, '/');
    const char *others = getenv("KEEL_PLUGIN_PATH");
    const char *given = slash ? strndupa(descriptor, (size_t)(slash + 1 - descriptor)) : ".";
    char folder[PATH_MAX];
    char *path;

    if (access(descriptor, R_OK) != 0 || !realpath(given, folder))
        refuse("%s: %m", descriptor);
    if (strchr(folder, ':'))
        refuse("%s: a folder of plugins cannot have a colon in its name", folder);

    if (asprintf(&path, "%s%s%s", folder, others ? ":" : "", others ? others : "") < 0 ||
        setenv("KEEL_PLUGIN_PATH", path, 1) != 0)
        refuse("out of memory");
    free(path);
    return slash ? slash + 1 : descriptor;
}

static bool is_called(const struct keel_plugin_info *plugin, const char *word)
{
    size_t length = strlen(plugin->kind);

    return strcmp(strrchr(plugin->path, '/') + 1, word) == 0 ||
           (strncmp(word, plugin->kind, length) == 0 && word[length] &&
            strchr(".-", word[length]) && strcmp(word + length + 1, plugin->name) == 0);
}

static const struct keel_plugin_info *find_plugin(const char *word, const char *const *overrides)
{
    const char *suffix = strrchr(word, '.');
    struct keel_error error;

    if (suffix && strcmp(suffix, ".ini") == 0)
        word = search_beside(word);
    if (!keel_core_start(overrides, &error) || !keel_export_overrides(&error))
        refuse("%s", error.text);

    for (const struct keel_plugin_info *plugin = NULL; (plugin = keel_next_plugin(plugin));)
        if (is_called(plugin, word))
            return plugin;
    refuse("there is no plugin \"%s\"; give KIND.NAME of one that keel-info lists, or the path "
           "of a KIND-NAME.ini",
           word);
}

static const struct check *checks_of(const struct keel_plugin_info *plugin)
{
    if (strcmp(plugin->kind, "transport") == 0)
        return transport_checks;
    if (strcmp(plugin->kind, "collective") == 0)
        return collective_checks;
    if (strcmp(plugin->kind, "launcher") == 0)
        return launcher_checks;
    if (strcmp(plugin->kind, "kvs") == 0)
        return kvs_checks;

    refuse("%s: \"%s\" is none of transport, collective, launcher and kvs", plugin->path,
           plugin->kind);
}

static const struct check *find_check(const struct check *checks, const char *name, size_t length)
{
    char names[400] = "";

    for (const struct check *check = checks; check->name; check++) {
        if (strlen(check->name) == length && strncmp(check->name, name, length) == 0)
            return check;
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), " %s", check->name);
    }
    refuse("there is no check \"%.*s\"; the choices are:%s", (int)length, name, names);
}

static void check_names(const struct check *checks, const char *list)
{
    do {
        size_t length = strcspn(list, ",");

        find_check(checks, list, length);
        list += length;
    } while (*list++);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], DAEMON_OPTION) == 0)
        return act_as_daemon(arguments + 2);

    const char **overrides = allocate(((size_t)count + 1) * sizeof *overrides);

    request.plugin = find_plugin(read_arguments(count, arguments, overrides), overrides);
    free(overrides);

    const struct check *checks = checks_of(request.plugin);

    if (check_to_perform)
        perform(find_check(checks, check_to_perform, strlen(check_to_perform)));
    if (request.only)
        check_names(checks, request.only);
    return run_checks(checks) ? EXIT_SUCCESS : EXIT_FAILURE;
}
