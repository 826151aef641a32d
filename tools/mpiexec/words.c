#include "words.h"

#include "common/wire.h"
#include "request.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    FILE_LIMIT = 16 << 20
};

int parse_number(const char *what, const char *text, int least, int most)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (end == text || *end || number < least || number > most)
        refuse("%s needs a whole number from %d to %d, not \"%s\"", what, least, most, text);
    return (int)number;
}

static char *read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    struct buffer content = {0};
    char block[4096];

    for (size_t size; file && (size = fread(block, 1, sizeof block, file)) > 0;) {
        if (content.size + size > FILE_LIMIT || memchr(block, '\0', size))
            refuse("\"%s\" is not a text file of at most %d MB", path, FILE_LIMIT >> 20);
        buffer_add(&content, block, size);
    }
    if (!file || ferror(file))
        refuse("cannot read \"%s\": %s", path, strerror(errno));
    fclose(file);

    buffer_add(&content, "", 1);
    return need(content.broken ? NULL : content.memory);
}

/* Takes the quotes out of the word at `word`, in place, and gives what follows it. */
static char *unquote(char *word, const char *place)
{
    char *next = word;
    char quote = 0;

    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
        if (*next == quote)
            quote = 0;
        else if (!quote && (*next == '"' || *next == '\''))
            quote = *next;
        else
            *word++ = *next;
    }
    if (quote)
        refuse("%s: a quotation has no end", place);

    next += *next != '\0';
    *word = '\0';
    return next;
}

static struct texts split_line(char *line, const char *place)
{
    struct texts words = {0};

    for (;;) {
        char *word = line + strspn(line, " \t\v\f");

        if (!*word || *word == '#')
            return words;
        line = unquote(word, place);
        add_text(&words, word);
    }
}

/* Like strsep, for lines that end in LF, CR or both. */
static char *next_line(char **rest)
{
    bool has_both = strncmp(*rest + strcspn(*rest, "\r\n"), "\r\n", 2) == 0;
    char *line = strsep(rest, "\r\n");

    if (has_both)
        ++*rest;
    return line;
}

void read_lines(const char *path, void (*take)(void *context, const char *place, char **words),
                void *context)
{
    char *content = read_file(path);
    char *rest = content;

    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        rest += strlen(BYTE_ORDER_MARK);

    for (int number = 1; rest; number++) {
        char *place = format_text("%s:%d", path, number);
        struct texts words = split_line(next_line(&rest), place);

        if (words.count > 0)
            take(context, place, words.items);
        free(words.items);
        free(place);
    }
    free(content);
}
