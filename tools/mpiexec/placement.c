/* The values of --map-by, --bind-to and their kin. */
#include "request.h"

#include "common/wireup.h"
#include "words.h"

#include <keel/core/suggest.h>
#include <keel/os/cpus.h>

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    enum level level;
} levels[] = {
    {"none", LEVEL_NONE},        {"slot", LEVEL_NONE},        {"node", LEVEL_NONE},
    {"hwthread", LEVEL_THREAD},  {"core", LEVEL_CORE},        {"l1cache", LEVEL_L1_CACHE},
    {"l2cache", LEVEL_L2_CACHE}, {"l3cache", LEVEL_L3_CACHE}, {"numa", LEVEL_NUMA},
    {"socket", LEVEL_PACKAGE},   {"package", LEVEL_PACKAGE},
};

static enum level parse_level(const char *option, const char *name)
{
    struct keel_suggestion suggestion = {.word = name ? name : ""};

    for (size_t index = 0; index < sizeof levels / sizeof *levels; index++) {
        if (strcasecmp(suggestion.word, levels[index].name) == 0)
            return levels[index].level;
        keel_suggest(&suggestion, levels[index].name);
    }

    if (suggestion.best)
        refuse("%s does not know \"%s\"; did you mean \"%s\"?", option, name, suggestion.best);
    refuse("%s does not know \"%s\"; it takes none, slot, node, hwthread, core, l1cache, l2cache, "
           "l3cache, numa, socket and package",
           option, suggestion.word);
}

static void parse_modifiers(struct request *request, const char *option, char **words)
{
    struct binding *binding = &request->launch.plan.binding;

    for (; *words; words++) {
        const char *word = *words;

        if (strncasecmp(word, "pe=", 3) == 0)
            binding->cpus_per_rank = parse_number("PE", word + 3, 1, KEEL_CPU_LIMIT);
        else if (**words >= '0' && **words <= '9')
            binding->cpus_per_rank = parse_number(option, word, 1, KEEL_CPU_LIMIT);
        else if (strcasecmp(word, "hwtcpus") == 0)
            binding->counts_threads = true;
        else if (strcasecmp(word, "nooversubscribe") == 0)
            request->forbids_oversubscription = true;
        else if (strcasecmp(word, "oversubscribe") != 0 && strcasecmp(word, "span") != 0 &&
                 strcasecmp(word, "overload-allowed") != 0 && strcasecmp(word, "if-supported") != 0)
            refuse("%s does not know the modifier \"%s\"; it takes PE=N, hwtcpus and oversubscribe",
                   option, word);
    }
}

/* The level may be left out before a colon, as in ":oversubscribe". */
static struct texts split_policy(const char *text)
{
    struct texts words = {0};

    if (*text == ':' || *text == ',' || !*text)
        add_text(&words, *text == ':' ? "none" : "");
    split_text(&words, text, ":,");
    return words;
}

void parse_map_by(struct request *request, const char *text)
{
    struct binding *binding = &request->launch.plan.binding;
    struct texts words = split_policy(text);
    char **next = words.items;
    int per_object = 0;

    if (strcasecmp(*next, "ppr") == 0) {
        if (words.count < 3)
            refuse("--map-by needs ppr:N:LEVEL, not \"%s\"", text);
        per_object = parse_number("ppr", next[1], 1, RANK_LIMIT);
        next += 2;
    }

    binding->map_by = parse_level("--map-by", *next);
    if (per_object == 0 && strcasecmp(*next, "node") == 0)
        request->mapping = ORDER_BY_NODE;
    parse_modifiers(request, "--map-by", next + 1);
    free_texts(&words);

    binding->ranks_per_object = binding->map_by != LEVEL_NONE ? per_object : 0;
    if (per_object > 0 && binding->map_by == LEVEL_NONE)
        request->ranks_per_host = per_object;
}

void parse_bind_to(struct request *request, const char *text)
{
    struct binding *binding = &request->launch.plan.binding;
    struct texts words = split_policy(text);

    binding->bind_to = parse_level("--bind-to", words.items[0]);
    parse_modifiers(request, "--bind-to", words.items + 1);
    free_texts(&words);
}

void parse_rank_by(struct request *request, const char *text)
{
    struct texts words = split_policy(text);
    const char *name = words.items[0];
    enum level *level = &request->launch.plan.binding.rank_by;

    if (strcasecmp(name, "fill") == 0)
        *level = LEVEL_CORE;
    else if (strcasecmp(name, "span") != 0)
        *level = parse_level("--rank-by", name);

    request->ranking = strcasecmp(name, "node") == 0 ? ORDER_BY_NODE : ORDER_BY_SLOT;
    free_texts(&words);
}

/* hwloc would take an endless or an enormous range. */
void parse_cpu_set(struct request *request, const char *text)
{
    char *copy = need(strdup(text));

    for (char *rest = copy, *range; (range = strsep(&rest, ","));) {
        int first = parse_number("--cpu-set", strsep(&range, "-"), 0, KEEL_CPU_LIMIT - 1);

        if (range)
            parse_number("--cpu-set", range, first, KEEL_CPU_LIMIT - 1);
    }
    free(copy);
    request->launch.plan.binding.cpu_set = text;
}
