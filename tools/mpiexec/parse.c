#include "options.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

static struct section *add_section(struct request *request)
{
    size_t count = (size_t)++request->section_count;

    request->sections = need(realloc(request->sections, count * sizeof *request->sections));
    request->sections[count - 1] = (struct section){0};
    return &request->sections[count - 1];
}

/* Cuts a word at its first '=', and gives what follows, or NULL. */
static char *cut_value(char *word)
{
    strsep(&word, "=");
    return word;
}

/* `pattern` is "[FILE.ENDING]". */
static bool has_ending(const char *word, const char *pattern)
{
    const char *ending = word ? strrchr(word, '.') : NULL;
    const char *wanted = strchr(pattern, '.');

    return ending && strlen(ending) + 1 == strlen(wanted) &&
           strncasecmp(ending, wanted, strlen(ending)) == 0;
}

static int count_values(const struct option *option, const char *attached, const char *next)
{
    if (*option->values == '[')
        return attached || has_ending(next, option->values);
    return *option->values ? 1 + (strchr(option->values, ' ') != NULL) : 0;
}

/* Gives the words after the option and its values. */
static char **parse_option(struct request *request, struct section *section, char **words)
{
    char *name = *words++;
    char *value = cut_value(name);
    const struct option *option = find_option(name + (name[1] == '-' ? 2 : 1), name);
    struct use use = {.request = request, .section = section, .name = name};
    int wanted = count_values(option, value, *words);

    if (value && wanted == 0)
        refuse("%s takes no value", name);

    for (int index = 0; index < wanted; index++) {
        if (!value && !*words)
            refuse("%s needs %s", name, option->values);

        value = value ? value : *words++;
        use.values[index] = value;
        value = index == 0 && strcmp(option->values, "NAME VALUE") == 0 ? cut_value(value) : NULL;
    }

    option->apply(&use);
    return words;
}

static bool ends_section(const char *word)
{
    return !word || strcmp(word, ":") == 0;
}

static char **parse_section(struct request *request, char **words)
{
    struct section *section = add_section(request);

    while (*words && (*words)[0] == '-' && strcmp(*words, "--") != 0)
        words = parse_option(request, section, words);
    words += *words && strcmp(*words, "--") == 0;

    for (; !ends_section(*words) || (*words && section->command.count < section->word_count);
         words++)
        add_text(&section->command, *words);
    return words;
}

static void parse_sections(struct request *request, char **words)
{
    while (*(words = parse_section(request, words)))
        words++;
}

static void parse_line(void *context, const char *place, char **words)
{
    struct request *request = context;
    const char *file = request->application_file;

    parse_sections(request, words);
    if (request->application_file != file)
        refuse("%s: one file of programs cannot name another", place);
    if (request->sections[request->section_count - 1].command.count == 0)
        refuse("%s: this line names no program", place);
}

/* The options that came with --app hold for each program of the file. */
static void read_application_file(struct request *request)
{
    const struct section *given = &request->sections[0];
    struct section *shared = &request->shared;

    if (request->section_count > 1 || given->command.count > 0)
        refuse("name the programs in \"%s\" or on the command line, not in both",
               request->application_file);

    shared->rank_count = given->rank_count;
    shared->hosts = given->hosts ? given->hosts : shared->hosts;
    shared->folder = given->folder ? given->folder : shared->folder;
    shared->search_path = given->search_path ? given->search_path : shared->search_path;
    if (given->variables.inherit != INHERIT_UNSAID)
        shared->variables.inherit = given->variables.inherit;
    for (int index = 0; index < given->variables.changes.count; index++)
        add_text(&shared->variables.changes, given->variables.changes.items[index]);

    request->section_count = 0;
    read_lines(request->application_file, parse_line, request);
    if (request->section_count == 0)
        refuse("\"%s\" names no program", request->application_file);
}

void parse_command_line(struct request *request, char **words)
{
    /* Options are cut up as they are read, and ps should still show them whole. */
    static struct texts copy;

    for (; *words; words++)
        add_text(&copy, *words);

    if (copy.count > 0)
        parse_sections(request, copy.items);
    if (request->application_file)
        read_application_file(request);

    bool is_complete = request->section_count > 0;
    for (int index = 0; index < request->section_count; index++)
        is_complete &= request->sections[index].command.count > 0;
    if (!is_complete)
        refuse("no program to run; try mpiexec -n 4 PROGRAM (see mpiexec --help)");
}
