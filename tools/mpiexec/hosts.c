/* Host lists and hostfiles. No name is resolved, so a broken resolver cannot hold a job up. */
#include "request.h"

#include "common/wireup.h"
#include "words.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HOST_LIMIT = 16384
};

static const char *own_name(void)
{
    static char name[256];

    if (!*name && (gethostname(name, sizeof name - 1) != 0 || !*name))
        snprintf(name, sizeof name, "localhost");
    return name;
}

static bool is_short_for(const char *name, const char *full)
{
    return !strchr(name, '.') && strncasecmp(name, full, strlen(name)) == 0 &&
           full[strlen(name)] == '.';
}

static bool is_here(const char *name)
{
    struct in_addr address;

    if (inet_pton(AF_INET, name, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;

    return strcasecmp(name, "localhost") == 0 || strcmp(name, "::1") == 0 ||
           strcasecmp(name, own_name()) == 0 || is_short_for(name, own_name()) ||
           is_short_for(own_name(), name);
}

static struct host *find_host(struct request *request, const char *name)
{
    bool here = is_here(name);

    for (struct host *host = request->hosts; host < request->hosts + request->host_count; host++)
        if (here ? host->is_here : strcmp(host->name, name) == 0)
            return host;

    if (request->host_count == HOST_LIMIT)
        refuse("a job can have at most %d hosts", HOST_LIMIT);

    size_t count = (size_t)++request->host_count;
    request->hosts = need(realloc(request->hosts, count * sizeof *request->hosts));
    request->hosts[count - 1] =
        (struct host){.name = here ? own_name() : need(strdup(name)), .is_here = here};
    return &request->hosts[count - 1];
}

/* Splits [USER@]HOST[:SLOTS] in place. An IPv6 address that has slots stands in brackets. */
static const char *split_host(const char *place, char *word, int *slots)
{
    char *name = strchr(word, '@') ? strchr(word, '@') + 1 : word;
    char *colon = strrchr(name, ':');
    char *bracket = *name == '[' ? strchr(name, ']') : NULL;

    if (colon && (bracket ? colon == bracket + 1 : colon == strchr(name, ':'))) {
        *slots = parse_number(place, colon + 1, 1, RANK_LIMIT);
        *colon = '\0';
    }
    if (bracket && !bracket[1]) {
        *bracket = '\0';
        name++;
    }

    if (!*name)
        refuse("%s: a host has no name", place);
    return name;
}

static void add_slots(int *sum, int slots)
{
    *sum = *sum + slots < RANK_LIMIT ? *sum + slots : RANK_LIMIT;
}

void add_host_list(struct request *request, const char *list)
{
    struct texts words = {0};

    split_text(&words, list, ",");
    if (words.count == 0)
        refuse("the list of hosts is empty");

    for (int index = 0; index < words.count; index++) {
        int slots = 1;
        const char *name = split_host("a host's slots", words.items[index], &slots);

        add_slots(&find_host(request, name)->slots, slots);
    }
    free_texts(&words);
}

/* A bare name is the host's cores, but a name that is repeated is one slot each time. */
static void add_host_line(void *context, const char *place, char **words)
{
    struct request *request = context;
    int known_hosts = request->host_count;
    int slots = 0;
    struct host *host = find_host(request, split_host(place, *words++, &slots));

    for (; *words; words++) {
        char *value = *words;
        const char *key = strsep(&value, "=");

        if (value && strcmp(key, "slots") == 0)
            slots = parse_number(place, value, 1, RANK_LIMIT);
        else if (value && (strcmp(key, "max_slots") == 0 || strcmp(key, "max-slots") == 0))
            add_slots(&host->most_slots, parse_number(place, value, 1, RANK_LIMIT));
        else if (value && strcmp(key, "port") == 0)
            parse_number(place, value, 1, UINT16_MAX);
        else
            refuse("%s: \"%s\" is none of slots=N, max_slots=N and port=N", place, key);
    }

    if (request->host_count == known_hosts) {
        host->slots += host->slots == 0;
        slots += slots == 0;
    }
    add_slots(&host->slots, slots);
}

void add_host_file(struct request *request, const char *path)
{
    read_lines(path, add_host_line, request);
    if (request->host_count == 0)
        refuse("\"%s\" names no host", path);
}

void add_this_host(struct request *request)
{
    find_host(request, "localhost");
}
