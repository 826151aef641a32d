#include "entries.h"

#include "files.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_LIMIT (1 << 20)

/* inih cuts a longer section's name short, and says nothing. */
#define SECTION_LIMIT 48

struct parser {
    const char *rest;
    int line;
    struct entries *entries;
    struct keel_error *error;
    bool failed;
};

/* inih's switches belong to the whole process, whose own code may use inih too. */
struct switches {
    bool multiline, mark, inline_comments, stack, grow, stop, no_value;
    int line_limit, line_size;
    char *comments;
};

static struct switches set_switches(struct switches wanted)
{
    struct switches before = {
        ini_allow_multiline,       ini_allow_bom,
        ini_allow_inline_comments, ini_use_stack,
        ini_allow_realloc,         ini_stop_on_first_error,
        ini_allow_no_value,        ini_max_line,
        ini_initial_alloc,         ini_start_comment_prefixes,
    };

    ini_allow_multiline = wanted.multiline;
    ini_allow_bom = wanted.mark;
    ini_allow_inline_comments = wanted.inline_comments;
    ini_use_stack = wanted.stack;
    ini_allow_realloc = wanted.grow;
    ini_stop_on_first_error = wanted.stop;
    ini_allow_no_value = wanted.no_value;
    ini_max_line = wanted.line_limit;
    ini_initial_alloc = wanted.line_size;
    ini_start_comment_prefixes = wanted.comments;
    return before;
}

bool locate_error(struct keel_error *error, const char *place, int line)
{
    struct keel_error cause = *error;

    if (line > 0)
        return keel_fail(error, "%s:%d: %s", place, line, cause.text);
    return keel_fail(error, "%s: %s", place, cause.text);
}

static bool only_comment(const char *text)
{
    return strchr(";#", text[strspn(text, " \t")]) != NULL;
}

/* inih would drop whatever follows a section's bracket. */
static bool hides_text(const char *line)
{
    const char *bracket = strchr(line, ']');

    return line[strspn(line, " \t")] == '[' && bracket && !only_comment(bracket + 1);
}

/* Hands inih one line, whichever system ended it. The buffer has room for the whole file. */
static char *next_line(char *line, int size, void *context)
{
    struct parser *parser = context;
    size_t length = strcspn(parser->rest, "\r\n");

    if (!*parser->rest || length >= (size_t)size)
        return NULL;

    memcpy(line, parser->rest, length);
    line[length] = '\0';
    parser->line++;

    parser->rest += length;
    parser->rest += *parser->rest == '\r';
    parser->rest += *parser->rest == '\n';

    if (hides_text(line)) {
        parser->failed = !keel_fail(parser->error, "text follows [section]; give it its own line");
        return NULL;
    }
    return line;
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

/* inih knows no quotes, so it would take a ; between them for a comment. */
static const char *bare_value(char *value)
{
    char *end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

    if (end && only_comment(end + 1)) {
        *end = '\0';
        return value + 1;
    }

    end = strpbrk(value, ";#");
    while (end && end > value && !is_blank(end[-1]))
        end = strpbrk(end + 1, ";#");

    while (end && end > value && is_blank(end[-1]))
        end--;
    if (end)
        *end = '\0';
    return value;
}

static bool add_entry(struct parser *parser, const char *section, const char *key,
                      const char *value)
{
    if (strlen(section) > SECTION_LIMIT)
        return keel_fail(parser->error, "the section's name is over %d characters", SECTION_LIMIT);

    struct entry *entry = malloc(sizeof *entry + strlen(section) + strlen(key) + strlen(value) + 3);

    if (!entry)
        return out_of_memory(parser->error);

    char *end = stpcpy(entry->storage, section + strspn(section, " \t"));

    while (end > entry->storage && is_blank(end[-1]))
        *--end = '\0';

    char *kept_key = end + 1;
    char *kept_value = stpcpy(kept_key, key) + 1;

    stpcpy(kept_value, value);
    entry->line = parser->line;
    entry->section = entry->storage;
    entry->key = kept_key;
    entry->value = bare_value(kept_value);
    STAILQ_INSERT_TAIL(parser->entries, entry, link);
    return true;
}

static int on_entry(void *context, const char *section, const char *key, const char *value)
{
    struct parser *parser = context;

    parser->failed = !add_entry(parser, section, key, value);
    return !parser->failed;
}

static bool parse(const char *path, const char *text, size_t size, struct parser *parser)
{
    if (strlen(text) != size)
        return keel_fail(parser->error, "%s: is UTF-16, or not text; save it as UTF-8", path);

    struct switches before = set_switches((struct switches){
        .mark = true,
        .stop = true,
        .line_limit = (int)size + 3,
        .line_size = (int)size + 3,
        .comments = ";#",
    });

    parser->rest = text;
    int result = ini_parse_stream(next_line, parser, on_entry, parser);

    set_switches(before);
    if (result < 0)
        return out_of_memory(parser->error);
    if (result == 0 && !parser->failed)
        return true;

    if (!parser->failed)
        keel_fail(parser->error, "this line is neither [section], key = value, nor a # comment");
    return locate_error(parser->error, path, parser->line);
}

static bool read_and_parse(const char *path, int file, size_t size, struct parser *parser)
{
    if (size > FILE_LIMIT)
        return keel_fail(parser->error, "%s: is over the limit of 1 MiB for an INI file", path);

    char *text = calloc(size + 1, 1);

    if (!text)
        return out_of_memory(parser->error);

    ssize_t got = read(file, text, size);
    bool good = got < 0 ? keel_fail(parser->error, "%s: %s", path, strerror(errno))
                        : parse(path, text, (size_t)got, parser);

    free(text);
    return good;
}

bool read_entries(const char *path, struct entries *entries, struct keel_error *error)
{
    struct parser parser = {.entries = entries, .error = error};
    size_t size;
    int file = open_plain_file(path, &size, error);

    STAILQ_INIT(entries);
    if (file < 0)
        return false;

    bool good = read_and_parse(path, file, size, &parser);

    close(file);
    return good;
}

void free_entries(struct entries *entries)
{
    for (struct entry *entry = STAILQ_FIRST(entries), *next; entry; entry = next) {
        next = STAILQ_NEXT(entry, link);
        free(entry);
    }
    STAILQ_INIT(entries);
}
