/* Open MPI's parameters, where Keel has the same idea. The others are harmless. */
#include "request.h"

#include "words.h"

#include <ctype.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct translation {
    const char *theirs;
    const char *ours;
};

/* Sending to oneself needs no plugin, and the others without a name have no counterpart. */
static const struct translation transports[] = {
    {"vader", "shm"}, {"sm", "shm"}, {"openib", "verbs"}, {"uct", "ucx"},   {"self", ""},
    {"smcuda", ""},   {"usnic", ""}, {"ugni", ""},        {"portals4", ""}, {NULL, NULL},
};

static const struct translation logs[] = {
    {"btl_base_verbose", "transport=debug"},   {"mtl_base_verbose", "transport=debug"},
    {"coll_base_verbose", "collective=debug"}, {"plm_base_verbose", "launcher=debug"},
    {"pmix_base_verbose", "kvs=debug"},        {NULL, NULL},
};

static const struct translation settings[] = {
    {"plm_rsh_args", "launcher.ssh.options"},
    {"plm_ssh_args", "launcher.ssh.options"},
    {"btl_tcp_if_include", "transport.tcp.interfaces"},
    {"btl_tcp_if_exclude", "transport.tcp.exclude"},
    {"routed_radix", "launch.fanout"},
    {NULL, NULL},
};

/* This machine is always reached by a fork. PBS and LSF jobs use the remote shell. */
static const struct translation launchers[] = {
    {"fork", "local"},        {"ssh", "local,ssh"}, {"rsh", "local,ssh"},
    {"pbs", "local,ssh"},     {"tm", "local,ssh"},  {"lsf", "local,ssh"},
    {"slurm", "local,slurm"}, {"sge", "local,sge"}, {NULL, NULL},
};

/* What job scripts and Kubeflow's operator set, and the parameter that each stands for. */
static const struct translation variables[] = {
    {"OMPI_MCA_plm_rsh_agent", "plm_rsh_agent"},
    {"PRTE_MCA_plm_ssh_agent", "plm_rsh_agent"},
    {"HYDRA_LAUNCHER_EXEC", "plm_rsh_agent"},
    {"I_MPI_HYDRA_BOOTSTRAP_EXEC", "plm_rsh_agent"},
    {"OMPI_MCA_plm_rsh_args", "plm_rsh_args"},
    {"PRTE_MCA_plm_ssh_args", "plm_rsh_args"},
    {"HYDRA_LAUNCH_EXTRA_ARGS", "plm_rsh_args"},
    {"I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", "plm_rsh_args"},
    {"OMPI_MCA_btl_tcp_if_include", "btl_tcp_if_include"},
    {"OMPI_MCA_btl_tcp_if_exclude", "btl_tcp_if_exclude"},
    {"OMPI_MCA_btl_tcp_port_min_v4", "btl_tcp_port_min_v4"},
    {"OMPI_MCA_btl_tcp_port_range_v4", "btl_tcp_port_range_v4"},
    {"HYDRA_IFACE", "btl_tcp_if_include"},
    {NULL, NULL},
};

static const char *translate(const struct translation *table, const char *word)
{
    while (table->theirs && strcmp(table->theirs, word) != 0)
        table++;
    return table->ours;
}

void override_setting(struct request *request, const char *name, const char *value)
{
    char *assignment = format_text("%s=%s", name, value);

    set_variable(&request->overrides, assignment);
    free(assignment);
}

static void extend_setting(struct request *request, const char *name, const char *lead,
                           const char *word)
{
    const char *before = find_variable(&request->overrides, name);
    char *value = format_text("%s%s%s", before ? before : lead, before ? "," : "", word);

    override_setting(request, name, value);
    free(value);
}

/* A name that is in neither MPI goes through as it is, to be refused with the choices. */
static void choose_transports(struct request *request, const char *list)
{
    const char *lead = *list == '^' ? "^" : "";
    struct texts names = {0};

    remove_variable(&request->overrides, "transport");
    split_text(&names, list + strlen(lead), ",");

    for (int index = 0; index < names.count; index++) {
        const char *ours = translate(transports, names.items[index]);

        if (!ours || *ours)
            extend_setting(request, "transport", lead, ours ? ours : names.items[index]);
    }
    free_texts(&names);
}

void choose_launcher(struct request *request, const char *name)
{
    const char *ours = translate(launchers, name);

    override_setting(request, "launcher", ours ? ours : name);
    if (strcmp(name, "rsh") == 0 && !find_variable(&request->overrides, "launcher.ssh.shell"))
        override_setting(request, "launcher.ssh.shell", "rsh");
}

/* Open MPI takes a list such as "ssh : rsh". The first is used. */
static void set_remote_shell(struct request *request, const char *list)
{
    const char *end = strstr(list, " : ");
    char *first = need(strndup(list, end ? (size_t)(end - list) : strlen(list)));

    override_setting(request, "launcher.ssh.shell", first);
    free(first);
}

/* The two halves of the range come in either order, and each has a default. */
static void set_ports(struct request *request, int *half, const char *key, const char *value)
{
    *half = parse_number(key, value, 1, UINT16_MAX);

    int first = request->first_port ? request->first_port : IPPORT_RESERVED;
    int last = request->port_count ? MIN(first + request->port_count - 1, UINT16_MAX) : UINT16_MAX;
    char *range = format_text("%d-%d", first, last);

    override_setting(request, "transport.tcp.ports", range);
    free(range);
}

static bool is_either(const char *key, const char *one, const char *other)
{
    return strcmp(key, one) == 0 || strcmp(key, other) == 0;
}

void apply_mca(struct request *request, const char *key, const char *value)
{
    const char *log = translate(logs, key);
    const char *setting = translate(settings, key);

    if (setting)
        override_setting(request, setting, value);
    else if (is_either(key, "plm_rsh_agent", "plm_ssh_agent"))
        set_remote_shell(request, value);
    else if (is_either(key, "plm_rsh_no_tree_spawn", "plm_ssh_no_tree_spawn") &&
             !is_either(value, "0", "false"))
        override_setting(request, "launch.fanout", "16384");
    else if (strcmp(key, "plm") == 0 && translate(launchers, value))
        override_setting(request, "launcher", translate(launchers, value));
    else if (is_either(key, "orte_default_hostfile", "prte_default_hostfile"))
        add_host_file(request, &request->shared.hosts, value);
    else if (strcmp(key, "btl") == 0)
        choose_transports(request, value);
    else if (is_either(key, "btl_tcp_port_min_v4", "btl_tcp_port_min_v6"))
        set_ports(request, &request->first_port, key, value);
    else if (is_either(key, "btl_tcp_port_range_v4", "btl_tcp_port_range_v6"))
        set_ports(request, &request->port_count, key, value);
    else if (strcmp(key, "hwloc_base_binding_policy") == 0)
        parse_bind_to(request, value);
    else if (strcmp(key, "rmaps_base_mapping_policy") == 0)
        parse_map_by(request, value);
    else if (log && strcmp(value, "0") != 0)
        extend_setting(request, "log", "", log);
}

static bool is_in_environment(const char *setting)
{
    char *variable = format_text("KEEL_%.*s", (int)strcspn(setting, "="), setting);

    for (char *letter = variable; *letter; letter++)
        *letter = (char)(*letter == '.' ? '_' : toupper(*letter));

    bool is_set = getenv(variable);
    free(variable);
    return is_set;
}

/* The command line and Keel's own variables come first. */
void apply_foreign_variables(struct request *request)
{
    struct request foreign = {0};

    for (const struct translation *each = variables; each->theirs; each++) {
        const char *value = getenv(each->theirs);

        if (value && *value)
            apply_mca(&foreign, each->ours, value);
    }

    for (int index = 0; index < foreign.overrides.count; index++) {
        const char *assignment = foreign.overrides.items[index];

        if (!find_variable(&request->overrides, assignment) && !is_in_environment(assignment))
            add_text(&request->overrides, assignment);
    }
    free_texts(&foreign.overrides);
}
