#include "carrier.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

void add_word(struct command *command, const char *format, ...)
{
    va_list arguments;
    char *word;

    va_start(arguments, format);
    if (command->count == WORD_LIMIT)
        command->fault = "it has too many words";
    else if (vasprintf(&word, format, arguments) < 0)
        command->fault = "out of memory";
    else
        command->words[command->count++] = word;
    va_end(arguments);
}

/* Takes the quotes out of a word, in place. Gives its length, and moves on to what follows it. */
static int unquote(struct command *command, char **rest)
{
    char *word = *rest;
    int length = 0;
    char quote = 0;

    for (char byte; (byte = **rest) && (quote || !isspace((unsigned char)byte)); ++*rest) {
        if (byte == quote)
            quote = 0;
        else if (!quote && (byte == '"' || byte == '\''))
            quote = byte;
        else
            word[length++] = byte;
    }
    if (quote)
        command->fault = "a quotation has no end";
    return length;
}

void add_words_of(struct command *command, const char *text)
{
    char *copy = strdup(text);

    if (!copy)
        command->fault = "out of memory";

    for (char *rest = copy; rest && *(rest += strspn(rest, " \t\n\v\f\r"));) {
        const char *word = rest;
        int length = unquote(command, &rest);

        add_word(command, "%.*s", length, word);
    }
    free(copy);
}

/* Single quotes mean the same to sh, csh and fish, but for these bytes. */
static void quote_for_shell(FILE *line, const char *word)
{
    fputs(" '", line);
    for (; *word; word++)
        fprintf(line, strchr("'!\\", *word) ? "'\\%c'" : "%c", *word);
    fputc('\'', line);
}

void add_for_shell(struct command *command, const char *const *words)
{
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);

    for (; line && *words; words++)
        quote_for_shell(line, *words);

    if (line && fclose(line) == 0)
        add_word(command, "exec%s", text);
    else
        command->fault = "out of memory";
    free(text);
}

/* Ctrl-C is for mpiexec, which ends the ranks in order. And a prompt for a password would wait
 * unseen, so without a terminal it fails and says why. */
static void leave_terminal(void)
{
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY);

    setpgid(0, 0);
    if (terminal >= 0)
        ioctl(terminal, TIOCNOTTY);
}

static _Noreturn void become(char *const *words, int pipes[3][2])
{
    sigset_t none;

    leave_terminal();
    for (int stream = 0; stream < 3; stream++)
        dup2(pipes[stream][stream != STDIN_FILENO], stream);

    signal(SIGPIPE, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    execvp(words[0], words);
    dprintf(STDERR_FILENO, "cannot run \"%s\": %s\n", words[0], strerror(errno));
    _exit(127);
}

static bool fork_carrier(char *const *words, struct keel_stream *stream, struct keel_error *error)
{
    int pipes[3][2];
    int made = 0;

    while (made < 3 && pipe2(pipes[made], O_CLOEXEC) == 0)
        made++;

    pid_t process = made == 3 ? fork() : -1;
    if (process == 0)
        become(words, pipes);

    if (process < 0)
        keel_fail(error, "cannot start \"%s\": %s", words[0], strerror(errno));
    else
        *stream = (struct keel_stream){pipes[1][0], pipes[0][1], process, pipes[2][0]};

    for (int index = 0; index < made; index++) {
        close(pipes[index][index != STDIN_FILENO]);
        if (process < 0)
            close(pipes[index][index == STDIN_FILENO]);
    }
    return process > 0;
}

bool start_carrier(struct command *command, struct keel_stream *stream, struct keel_error *error)
{
    bool has_started =
        command->fault
            ? keel_fail(error, "cannot make the remote shell's command: %s", command->fault)
            : fork_carrier(command->words, stream, error);

    while (command->count > 0)
        free(command->words[--command->count]);
    return has_started;
}
