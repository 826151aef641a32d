#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs(WRAPPER_NAME ": out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void add_part(struct command *command, const char *option, const char *value, size_t length)
{
    char *word = checked(calloc(strlen(option) + length + 1, 1));

    memcpy(stpcpy(word, option), value, length);
    if (command->count + 2 > command->room) {
        command->room = 2 * command->room + 16;
        command->words = checked(realloc(command->words, command->room * sizeof(char *)));
    }

    command->words[command->count++] = word;
    command->words[command->count] = NULL;
}

void add_option(struct command *command, const char *option, const char *value)
{
    add_part(command, option, value, strlen(value));
}

void add_word(struct command *command, const char *word)
{
    add_option(command, "", word);
}

void add_each(struct command *command, const char *option, const char *words)
{
    for (words += strspn(words, " \t"); *words; words += strspn(words, " \t")) {
        size_t length = strcspn(words, " \t");

        add_part(command, option, words, length);
        words += length;
    }
}

/* CMake understands only double quotes, and only if they begin after the option. */
static size_t option_length(const char *word)
{
    if (!strncmp(word, "-Wl,", 4))
        return 4;
    return !strncmp(word, "-I", 2) || !strncmp(word, "-L", 2) ? 2 : 0;
}

static void print_word(const char *word)
{
    if (*word && !strpbrk(word, " \t\n\"'`$\\|&;<>()*?[]{}#~!")) {
        fputs(word, stdout);
        return;
    }

    size_t plain = option_length(word);

    printf("%.*s\"", (int)plain, word);
    for (word += plain; *word; word++) {
        if (strchr("\"`$\\", *word))
            putchar('\\');
        putchar(*word);
    }
    putchar('"');
}

void print_command(const struct command *command)
{
    for (size_t index = 0; index < command->count; index++) {
        if (index > 0)
            putchar(' ');
        print_word(command->words[index]);
    }
    putchar('\n');
}

void free_command(struct command *command)
{
    for (size_t index = 0; index < command->count; index++)
        free(command->words[index]);
    free(command->words);
}
