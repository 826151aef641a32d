/* Lists of hosts with ranges, as Slurm writes them: "a,rack[1-2]n[01-03,7]". */
#include "request.h"

#include "launch/protocol.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATTERN_LIMIT = 255, /* of a name's bytes outside brackets; it also bounds the recursion */
    DIGIT_LIMIT = 9,
    NUMBER_LIMIT = 999999999,
};

struct expansion {
    struct texts *names;
    const char *place;
    char name[PATTERN_LIMIT + 1];
};

char *next_list_item(char **rest)
{
    char *item = *rest + strspn(*rest, ",");
    char *end = item;

    for (bool is_inside = false; *end && (is_inside || *end != ','); end++)
        is_inside = *end == '[' || (is_inside && *end != ']');

    *rest = end + (*end != '\0');
    *end = '\0';
    return *item ? item : NULL;
}

static size_t append(struct expansion *expansion, size_t length, const char *text, size_t size)
{
    if (size > PATTERN_LIMIT - length)
        refuse("%s: a host's name has over %d bytes", expansion->place, PATTERN_LIMIT);

    memcpy(expansion->name + length, text, size);
    expansion->name[length + size] = '\0';
    return length + size;
}

static void expand(struct expansion *expansion, size_t length, const char *pattern);

/* Numbers are as wide as the first, so 08-10 has a leading zero and 8-10 has none. */
// NOLINTNEXTLINE(misc-no-recursion)
static void expand_range(struct expansion *expansion, size_t length, char *range, const char *rest)
{
    const char *start = strsep(&range, "-");
    int first = parse_number(expansion->place, start, 0, NUMBER_LIMIT);
    int last = range ? parse_number(expansion->place, range, first, NUMBER_LIMIT) : first;

    for (int number = first; number <= last; number++) {
        char digits[32];
        int size =
            snprintf(digits, sizeof digits, "%0*d", (int)strnlen(start, DIGIT_LIMIT), number);

        expand(expansion, append(expansion, length, digits, (size_t)size), rest);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void expand(struct expansion *expansion, size_t length, const char *pattern)
{
    const char *opening = pattern + strcspn(pattern, "[");
    const char *closing = strchr(opening, ']');

    length = append(expansion, length, pattern, (size_t)(opening - pattern));
    if (!*opening) {
        if (expansion->names->count == HOST_LIMIT)
            refuse("%s: a job can have at most %d hosts", expansion->place, HOST_LIMIT);
        add_text(expansion->names, expansion->name);
        return;
    }
    if (!closing)
        refuse("%s: a range of hosts has no closing bracket", expansion->place);

    char *ranges = need(strndup(opening + 1, (size_t)(closing - opening - 1)));
    for (char *rest = ranges, *range; (range = strsep(&rest, ","));)
        expand_range(expansion, length, range, closing + 1);
    free(ranges);
}

void expand_node_list(struct texts *names, const char *place, const char *list)
{
    struct expansion expansion = {.names = names, .place = place};
    char *copy = need(strdup(list));

    for (char *rest = copy, *pattern; (pattern = next_list_item(&rest));)
        expand(&expansion, 0, pattern);
    free(copy);

    if (names->count == 0)
        refuse("%s: a host has no name", place);
}
