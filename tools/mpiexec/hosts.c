/* Host lists and hostfiles. No name is resolved, so a broken resolver cannot hold a job up. */
#include "request.h"

#include "common/wireup.h"
#include "launch/protocol.h"
#include "words.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_LIMIT = 255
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

/* A name goes on the remote shell's command line, where it must not pass for an option. */
static void check_name(const char *place, const char *what, const char *name)
{
    bool is_good = *name && *name != '-' && strlen(name) <= NAME_LIMIT;

    for (const char *letter = name; *letter; letter++)
        is_good &= isalnum((unsigned char)*letter) || strchr("._-:%@", *letter);
    if (!is_good)
        refuse("%s: \"%.300s\" is not the name of a %s", place, name, what);
}

static struct machine *find_machine(struct request *request, const char *name)
{
    bool here = is_here(name);
    const char *key = here ? own_name() : name;
    struct machine *machine;

    if (++request->mentions > RANK_LIMIT)
        refuse("hosts are named more than %d times", RANK_LIMIT);

    HASH_FIND_STR(request->machines, key, machine);
    if (machine)
        return machine;
    if (HASH_COUNT(request->machines) == HOST_LIMIT)
        refuse("a job can have at most %d hosts", HOST_LIMIT);

    machine = need(calloc(1, sizeof *machine));
    machine->host = (struct host){.name = need(strdup(key)), .user = "", .is_here = here};
    HASH_ADD_KEYPTR(hh, request->machines, machine->host.name, strlen(key), machine);
    return machine;
}

static void add_slots(int *sum, int slots)
{
    *sum = *sum + slots < RANK_LIMIT ? *sum + slots : RANK_LIMIT;
}

/* A bare name that is repeated is one slot each time. */
static void add_share(struct share **shares, struct machine *machine, int slots, int bare_slots)
{
    struct share *share;

    HASH_FIND_PTR(*shares, &machine, share);
    if (share) {
        share->slots += share->slots == 0;
        share->has_count = true;
        slots += slots == 0;
    } else {
        share = need(calloc(1, sizeof *share));
        share->machine = machine;
        share->has_count = slots > 0;
        slots = slots > 0 ? slots : bare_slots;
        HASH_ADD_PTR(*shares, machine, share);
    }
    add_slots(&share->slots, slots);
}

void add_host(struct request *request, struct share **shares, const char *place, const char *name,
              int slots)
{
    check_name(place, "host", name);
    add_share(shares, find_machine(request, name), slots, 0);
}

/* What is said of a host, or of each in a range. */
struct entry {
    struct request *request;
    struct share **shares;
    const char *place;
    int slots;
    int bare_slots; /* for a name without any */
    int most_slots;
    int port;
};

static void add_login(const struct entry *entry, char *login)
{
    char *at = strrchr(login, '@');
    const char *name = at ? at + 1 : login;

    check_name(entry->place, "host", name);
    struct machine *machine = find_machine(entry->request, name);
    add_share(entry->shares, machine, entry->slots, entry->bare_slots);
    add_slots(&machine->most_slots, entry->most_slots);

    if (entry->port)
        machine->host.port = entry->port;
    if (at) {
        *at = '\0';
        check_name(entry->place, "user", login);
        if (strcmp(machine->host.user, login) != 0)
            machine->host.user = need(strdup(login));
    }
}

/* Cuts :SLOTS off a name, in place. An IPv6 address that has slots stands in brackets. */
static void cut_slots(struct entry *entry, char *word)
{
    char *colon = strrchr(word, ':');

    if (colon && (colon == strchr(word, ':') || colon[-1] == ']')) {
        entry->slots = parse_number(entry->place, colon + 1, 1, RANK_LIMIT);
        *colon = '\0';
    }
}

/* Brackets with a colon inside hold an address, not a range. */
static void unwrap_address(char *word)
{
    char *opening = strchr(word, '[');
    size_t length = opening ? strlen(opening) : 0;

    if (length > 2 && opening[length - 1] == ']' && strchr(opening, ':')) {
        memmove(opening, opening + 1, length - 2);
        opening[length - 2] = '\0';
    }
}

/* The word is [USER@]HOST[:SLOTS], and is cut up. */
static void add_entry(struct entry entry, char *word)
{
    struct texts logins = {0};

    cut_slots(&entry, word);
    unwrap_address(word);
    expand_node_list(&logins, entry.place, word);

    for (int index = 0; index < logins.count; index++)
        add_login(&entry, logins.items[index]);
    free_texts(&logins);
}

void add_host_list(struct request *request, struct share **shares, const char *list)
{
    struct entry entry = {request, shares, "the list of hosts", .bare_slots = 1};
    char *copy = need(strdup(list));

    for (char *rest = copy, *word; (word = next_list_item(&rest));)
        add_entry(entry, word);
    if (!*shares)
        refuse("the list of hosts is empty");
    free(copy);
}

static void read_attribute(struct entry *entry, char *value)
{
    const char *key = strsep(&value, "=");

    if (value && strcmp(key, "slots") == 0)
        entry->slots = parse_number(entry->place, value, 1, RANK_LIMIT);
    else if (value && (strcmp(key, "max_slots") == 0 || strcmp(key, "max-slots") == 0))
        entry->most_slots = parse_number(entry->place, value, 1, RANK_LIMIT);
    else if (value && strcmp(key, "port") == 0)
        entry->port = parse_number(entry->place, value, 1, UINT16_MAX);
    else
        refuse("%s: \"%.300s\" is none of slots=N, max_slots=N and port=N", entry->place, key);
}

static void add_host_line(void *context, const char *place, char **words)
{
    struct entry entry = *(const struct entry *)context;
    char **word;

    entry.place = place;
    for (word = words + 1; *word; word++)
        read_attribute(&entry, *word);
    add_entry(entry, words[0]);

    for (word = words; *word; word++)
        free(*word);
}

void add_host_file(struct request *request, struct share **shares, const char *path)
{
    read_lines(path, add_host_line, &(struct entry){.request = request, .shares = shares});
    if (!*shares)
        refuse("\"%s\" names no host", path);
}
