/* Open MPI's parameters, where Keel has the same idea. The others are harmless. */
#include "request.h"

#include "words.h"

#include <stdlib.h>
#include <string.h>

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

void apply_mca(struct request *request, const char *key, const char *value)
{
    const char *log = translate(logs, key);

    if (strcmp(key, "btl") == 0)
        choose_transports(request, value);
    else if (strcmp(key, "hwloc_base_binding_policy") == 0)
        parse_bind_to(request, value);
    else if (strcmp(key, "rmaps_base_mapping_policy") == 0)
        parse_map_by(request, value);
    else if (log && strcmp(value, "0") != 0)
        extend_setting(request, "log", "", log);
}
