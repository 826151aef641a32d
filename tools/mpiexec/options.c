#include "options.h"

#include "common/wireup.h"
#include "words.h"

#include <keel/core/suggest.h>

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int count_in(const struct use *use)
{
    return parse_number(use->name, use->values[0], 1, RANK_LIMIT);
}

static void set_rank_count(const struct use *use)
{
    use->section->rank_count = count_in(use);
}

static void set_ranks_per_host(const struct use *use)
{
    use->request->ranks_per_host = use->values[0] ? count_in(use) : 1;
}

static void set_word_count(const struct use *use)
{
    use->section->word_count = parse_number(use->name, use->values[0], 1, INT_MAX);
}

static void set_universe(const struct use *use)
{
    const char *size = use->values[0];

    if (strcasecmp(size, "INFINITE") == 0)
        use->request->launch.plan.universe_size = INT_MAX;
    else if (strcasecmp(size, "SYSTEM") != 0)
        use->request->launch.plan.universe_size = parse_number(use->name, size, 1, INT_MAX);
}

static void set_application_file(const struct use *use)
{
    use->request->application_file = use->values[0];
}

/* Hydra's -hosts is for the whole job, and -host for one program. */
static struct share **hosts_of(const struct use *use)
{
    bool is_for_all = strcmp(use->name + strspn(use->name, "-"), "hosts") == 0;

    return is_for_all ? &use->request->shared.hosts : &use->section->hosts;
}

static void add_hosts(const struct use *use)
{
    add_host_list(use->request, hosts_of(use), use->values[0]);
}

static void add_hosts_from_file(const struct use *use)
{
    add_host_file(use->request, &use->request->shared.hosts, use->values[0]);
}

static void map_by(const struct use *use)
{
    parse_map_by(use->request, use->values[0]);
}

static void map_by_node(const struct use *use)
{
    use->request->mapping = ORDER_BY_NODE;
}

static void rank_by(const struct use *use)
{
    parse_rank_by(use->request, use->values[0]);
}

static void bind_to(const struct use *use)
{
    parse_bind_to(use->request, use->values[0]);
}

static void set_cpus(const struct use *use)
{
    parse_cpu_set(use->request, use->values[0]);
}

static void count_threads(const struct use *use)
{
    use->request->launch.plan.binding.counts_threads = true;
}

static void report_bindings(const struct use *use)
{
    use->request->launch.plan.binding.report = true;
}

static void display_map(const struct use *use)
{
    use->request->shows_map = true;
}

/* Hydra's options for the whole job begin with a g. */
static struct section *scope_of(const struct use *use)
{
    return use->name[strspn(use->name, "-")] == 'g' ? &use->request->shared : use->section;
}

static void add_change(struct section *section, const struct use *use, const char *change)
{
    if (!*change || *change == '=')
        refuse("%s needs the name of a variable, not \"%s\"", use->name, change);
    add_text(&section->variables.changes, change);
}

/* Before the first program, it is for all of them. */
static void export_variable(const struct use *use)
{
    bool is_first = use->request->section_count == 1 && !use->request->application_file;

    add_change(is_first ? &use->request->shared : use->section, use, use->values[0]);
}

static void assign_variable(const struct use *use)
{
    char *assignment = format_text("%s=%s", use->values[0], use->values[1]);

    add_change(scope_of(use), use, assignment);
    free(assignment);
}

static void inherit_all(const struct use *use)
{
    scope_of(use)->variables.inherit = INHERIT_ALL;
}

static void inherit_only(const struct use *use)
{
    struct variables *variables = &scope_of(use)->variables;

    variables->inherit = INHERIT_NONE;
    if (use->values[0])
        split_text(&variables->changes, use->values[0], ",");
}

static void set_folder(const struct use *use)
{
    scope_of(use)->folder = use->values[0];
}

static void set_search_path(const struct use *use)
{
    scope_of(use)->search_path = use->values[0];
}

static void set_setting(const struct use *use)
{
    override_setting(use->request, use->values[0], use->values[1]);
}

static void set_mca(const struct use *use)
{
    apply_mca(use->request, use->values[0], use->values[1]);
}

static void set_launcher(const struct use *use)
{
    choose_launcher(use->request, use->values[0]);
}

static void set_remote_shell(const struct use *use)
{
    apply_mca(use->request, "plm_rsh_agent", use->values[0]);
}

static void set_interfaces(const struct use *use)
{
    apply_mca(use->request, "btl_tcp_if_include", use->values[0]);
}

/* A script written for another MPI names that one's folder, in which there is no daemon of ours. */
static void set_prefix(const struct use *use)
{
    char *launcher = format_text("%s/bin/mpiexec", use->values[0]);
    char *info = format_text("%s/bin/keel-info", use->values[0]);

    if (access(launcher, F_OK) != 0 || access(info, F_OK) == 0)
        override_setting(use->request, "launch.prefix", use->values[0]);
    free(launcher);
    free(info);
}

static void tag_with_stream(const struct use *use)
{
    use->request->launch.display.tag = "[1,%r]<%s>:";
}

static void tag_with_pattern(const struct use *use)
{
    use->request->launch.display.tag = use->values[0] ? use->values[0] : "[%r] ";
}

static void add_timestamps(const struct use *use)
{
    use->request->launch.display.has_timestamps = true;
}

static void copy_to_folder(const struct use *use)
{
    struct display *display = &use->request->launch.display;
    const char *folder = use->values[0];
    const char *colon = strrchr(folder, ':');
    bool copies = !colon || strcasecmp(colon, ":nocopy") != 0;
    size_t length = copies ? strlen(folder) : (size_t)(colon - folder);
    char *escaped = need(calloc(2 * length + 1, 1));

    if (length == 0)
        refuse("%s needs the name of a folder", use->name);

    for (size_t from = 0, to = 0; from < length; from++) {
        escaped[to++] = folder[from];
        if (folder[from] == '%')
            escaped[to++] = '%';
    }
    display->files[0] = display->files[1] = format_text("%s/1/rank.%%r/%%s", escaped);
    display->files_are_copies = copies;
    free(escaped);
}

static void redirect_output(const struct use *use)
{
    use->request->launch.display.files[0] = use->values[0];
}

static void redirect_errors(const struct use *use)
{
    use->request->launch.display.files[1] = use->values[0];
}

static void set_reader(const struct use *use)
{
    const char *reader = use->values[0];
    int *rank = &use->request->launch.plan.stdin_rank;

    if (strcmp(reader, "all") == 0)
        *rank = STDIN_ALL;
    else if (strcmp(reader, "none") == 0)
        *rank = STDIN_NONE;
    else
        *rank = parse_number(use->name, reader, 0, RANK_LIMIT - 1);
}

static void set_timeout(const struct use *use)
{
    use->request->launch.timeout_seconds = parse_number(use->name, use->values[0], 0, INT_MAX);
}

static void admit_tools(const struct use *use)
{
    if (use->request->launch.tools == TOOLS_UNWANTED)
        use->request->launch.tools = TOOLS_ADMITTED;
}

static void await_tools(const struct use *use)
{
    use->request->launch.tools = TOOLS_AWAITED;
}

static void set_abi(const struct use *use)
{
    override_setting(use->request, "launch.abi", use->values[0]);
}

/* Rank 0 writes the file, perhaps from another folder, and only after the whole run. */
static void set_output(const struct use *use, const char *setting, const char *name)
{
    char *copy = need(strdup(name));
    char *folder = realpath(dirname(copy), NULL);
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;

    if (!*last)
        refuse("%s needs the name of a file, not \"%s\"", use->name, name);
    if (!folder || access(folder, W_OK) != 0)
        refuse("%s cannot write \"%s\": %s", use->name, name, strerror(errno));

    char *path = format_text("%s/%s", folder, last);
    override_setting(use->request, setting, path);
    free(path);
    free(folder);
    free(copy);
}

static void ask_for_profile(const struct use *use)
{
    override_setting(use->request, "profile.summary", "true");
    if (use->values[0])
        set_output(use, "profile.page", use->values[0]);
}

static void ask_for_trace(const struct use *use)
{
    set_output(use, "profile.trace", use->values[0] ? use->values[0] : "keel-trace.json");
}

static void accept_option(const struct use *use)
{
    (void)use;
}

static void show_version(const struct use *use)
{
    (void)use;
    puts("mpiexec (Keel MPI) " KEEL_VERSION);
    exit(EXIT_SUCCESS);
}

static void show_help(const struct use *use);

/* A row without spellings is a heading. */
static const struct option options[] = {
    {.help = "Ranks and hosts"},
    {"n np c", "N", set_rank_count, "start N ranks; by default the slots, or the usable cores"},
    {"N npernode ppn perhost", "N", set_ranks_per_host, "start N ranks on each host"},
    {"pernode", "", set_ranks_per_host, "start one rank on each host"},
    {"H host hosts", "HOST[:SLOTS],...", add_hosts, "run on these hosts"},
    {"f hostfile machinefile", "FILE", add_hosts_from_file, "run on the hosts in a file"},
    {"app configfile", "FILE", set_application_file, "read the programs from a file, one a line"},
    {"argc", "N", set_word_count, "a colon among this program's first N words is an argument"},
    {"usize", "N", set_universe, "set MPI_UNIVERSE_SIZE"},

    {.help = "Reaching other hosts"},
    {"launcher bootstrap", "NAME", set_launcher, "ssh, rsh, slurm, sge or fork"},
    {"launcher-exec bootstrap-exec", "PROGRAM", set_remote_shell, "the remote shell"},
    {"iface", "NAME|CIDR,...", set_interfaces, "send messages only through these interfaces"},
    {"prefix", "FOLDER", set_prefix, "where Keel is installed on the other hosts"},

    {.help = "Placement"},
    {"bind-to", "LEVEL", bind_to, "bind to none, hwthread, core, l1cache..l3cache, numa or socket"},
    {"map-by", "LEVEL[:PE=N]", map_by, "deal ranks out by slot, node, a level, or ppr:N:LEVEL"},
    {"rr bynode", "", map_by_node, "deal ranks to the hosts in turn, as --map-by node"},
    {"rank-by", "LEVEL", rank_by, "number the ranks by slot, node, fill or a level"},
    {"cpu-set cpu-list", "LIST", set_cpus, "use only these cores, as in 0-3,8"},
    {"use-hwthread-cpus", "", count_threads, "count hardware threads as cores"},
    {"report-bindings", "", report_bindings, "show each rank's CPUs"},
    {"display-map", "", display_map, "show each program's ranks and host"},

    {.help = "Environment and settings"},
    {"x", "NAME[=VALUE]", export_variable, "give the ranks a variable"},
    {"genv env", "NAME VALUE", assign_variable, "set a variable for all programs, or for this one"},
    {"genvlist envlist", "NAME,...", inherit_only, "pass on only these variables, and Keel's"},
    {"genvnone envnone", "", inherit_only, "pass on only Keel's variables"},
    {"genvall envall", "", inherit_all, "pass on every variable, as by default"},
    {"wdir wd gwdir", "FOLDER", set_folder, "run this program in a folder; -gwdir is for all"},
    {"path gpath", "FOLDERS", set_search_path, "look here before PATH; -gpath is for all"},
    {"set", "NAME VALUE", set_setting, "change a setting, as NAME=VALUE (see keel-info)"},
    {"abi", "NAME", set_abi, "run a program built for mpich or openmpi, whatever it links"},
    {"mca gmca prtemca pmixmca", "KEY SETTING", set_mca, "an Open MPI parameter, if Keel has one"},

    {.help = "Input and output"},
    {"l prepend-rank", "", tag_with_pattern, "begin each line with [RANK]"},
    {"prepend-pattern", "PATTERN", tag_with_pattern, "begin each line so: %r rank, %h host"},
    {"tag-output", "", tag_with_stream, "begin each line with [1,RANK]<STREAM>:"},
    {"timestamp-output", "", add_timestamps, "begin each line with the time"},
    {"output-filename", "FOLDER[:nocopy]", copy_to_folder, "copy output to FOLDER/1/rank.RANK/"},
    {"outfile-pattern", "PATTERN", redirect_output, "write stdout to files: %r rank, %h host"},
    {"errfile-pattern", "PATTERN", redirect_errors, "write stderr to files, likewise"},
    {"stdin", "RANK|all|none", set_reader, "who reads stdin; rank 0 by default"},

    {.help = "Finding faults and slowness"},
    {"profile", "[FILE.html]", ask_for_profile, "show where the time went, and write it as a page"},
    {"trace", "[FILE.json]", ask_for_trace, "write a timeline for Perfetto; to keel-trace.json"},
    {"timeout", "SECONDS", set_timeout, "then list the ranks and end them; also MPIEXEC_TIMEOUT"},
    {"pmix-tools", "", admit_tools, "let PMIx tools connect to mpiexec"},
    {"stop-in-init", "", await_tools, "hold the ranks in MPI_Init until a PMIx tool releases them"},

    {.help = "Other"},
    {"oversubscribe allow-run-as-root", "", accept_option, "accepted; both are always on"},
    {"h help", "", show_help, "show this"},
    {"V version", "", show_version, "show the version"},
};

static const struct option *const options_end = options + sizeof options / sizeof *options;

static void show_option(const struct option *option)
{
    struct texts names = {0};

    split_text(&names, option->spellings, " ");
    for (int index = 0; index < names.count; index++)
        printf("%s%s%s", index ? ", " : "  ", strlen(names.items[index]) > 2 ? "--" : "-",
               names.items[index]);
    printf("%s%s\n        %s\n", *option->values ? " " : "", option->values, option->help);
    free_texts(&names);
}

static void show_help(const struct use *use)
{
    (void)use;
    puts("Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]\n"
         "Runs the ranks of an MPI job. One dash and two are alike.");

    for (const struct option *option = options; option < options_end; option++) {
        if (option->spellings)
            show_option(option);
        else
            printf("\n%s:\n", option->help);
    }
    exit(EXIT_SUCCESS);
}

static bool is_spelt(const struct option *option, const char *name)
{
    for (const char *next = option->spellings; next && *next; next += strspn(next, " ")) {
        size_t length = strcspn(next, " ");

        if (length == strlen(name) && strncmp(next, name, length) == 0)
            return true;
        next += length;
    }
    return false;
}

static _Noreturn void refuse_option(const char *name, const char *as_given)
{
    struct keel_suggestion suggestion = {.word = name};
    struct texts names = {0};

    for (const struct option *option = options; option < options_end; option++)
        if (option->spellings)
            split_text(&names, option->spellings, " ");
    for (int index = 0; index < names.count; index++)
        keel_suggest(&suggestion, names.items[index]);

    if (suggestion.best)
        refuse("there is no option %s; did you mean %s%s? (see mpiexec --help)", as_given,
               strlen(suggestion.best) > 2 ? "--" : "-", suggestion.best);
    refuse("there is no option %s (see mpiexec --help)", as_given);
}

const struct option *find_option(const char *name, const char *as_given)
{
    for (const struct option *option = options; option < options_end; option++)
        if (is_spelt(option, name))
            return option;
    refuse_option(name, as_given);
}
