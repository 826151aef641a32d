#include "launch/support.h"

#include <keel/os/process.h>

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct event_base *loop;

void exit_for_lack_of_memory(void)
{
    fputs("mpiexec: out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}

void *need(void *allocation)
{
    if (!allocation)
        exit_for_lack_of_memory();
    return allocation;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return need(length < 0 ? NULL : text);
}

void add_text(struct texts *texts, const char *text)
{
    size_t count = (size_t)texts->count;

    /* At each power of two, make room up to the next one. */
    if ((count & (count - 1)) == 0)
        texts->items = need(realloc(texts->items, (2 * count + 2) * sizeof *texts->items));

    texts->items[texts->count++] = need(strdup(text));
    texts->items[texts->count] = NULL;
}

void free_texts(struct texts *texts)
{
    for (int index = 0; index < texts->count; index++)
        free(texts->items[index]);
    free(texts->items);
    *texts = (struct texts){0};
}

void split_text(struct texts *pieces, const char *text, const char *separators)
{
    char *copy = need(strdup(text));

    for (char *rest = copy, *piece; (piece = strsep(&rest, separators));)
        if (*piece)
            add_text(pieces, piece);
    free(copy);
}

static char **find_assignment(const struct texts *environment, const char *name)
{
    size_t length = strcspn(name, "=");

    for (int index = 0; index < environment->count; index++) {
        char **item = &environment->items[index];

        if (strncmp(*item, name, length) == 0 && (*item)[length] == '=')
            return item;
    }
    return NULL;
}

const char *find_variable(const struct texts *environment, const char *name)
{
    char **item = find_assignment(environment, name);

    return item ? strchr(*item, '=') + 1 : NULL;
}

void remove_variable(struct texts *environment, const char *name)
{
    for (char **item; (item = find_assignment(environment, name));) {
        free(*item);
        *item = environment->items[--environment->count];
        environment->items[environment->count] = NULL;
    }
}

void set_variable(struct texts *environment, const char *assignment)
{
    remove_variable(environment, assignment);
    add_text(environment, assignment);
}

const char *signal_name(int number)
{
    static const char *const names[] = {
        [SIGABRT] = "ABRT", [SIGALRM] = "ALRM", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
        [SIGHUP] = "HUP",   [SIGILL] = "ILL",   [SIGINT] = "INT",   [SIGKILL] = "KILL",
        [SIGPIPE] = "PIPE", [SIGQUIT] = "QUIT", [SIGSEGV] = "SEGV", [SIGSYS] = "SYS",
        [SIGTERM] = "TERM", [SIGTRAP] = "TRAP", [SIGUSR1] = "USR1", [SIGUSR2] = "USR2",
        [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ",
    };
    static char name[24];

    if ((size_t)number < sizeof names / sizeof *names && names[number])
        snprintf(name, sizeof name, "SIG%s", names[number]);
    else
        snprintf(name, sizeof name, "signal %d", number);
    return name;
}

struct rlimit raise_descriptor_limit(void)
{
    struct rlimit before = {0};

    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){before.rlim_max, before.rlim_max});
    return before;
}

void guard_descendants(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    keel_os_adopt_orphans();
}

static void *must_reallocate(void *old, size_t size)
{
    return need(realloc(old, size ? size : 1));
}

static void *must_allocate(size_t size)
{
    return must_reallocate(NULL, size);
}

void open_loop(bool for_any_file)
{
    /* Without memory libevent would only drop an event or some bytes, and the job would wait. */
    event_set_mem_functions(must_allocate, must_reallocate, free);

    struct event_config *configuration = event_config_new();
    event_config_set_flag(configuration, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
    event_config_require_features(configuration, for_any_file ? EV_FEATURE_FDS : 0);
    loop = need(event_base_new_with_config(configuration));
    event_config_free(configuration);
}

/* Signals were blocked until their handlers stood. */
/* SIGPIPE would stop a debugger even though it is ignored. */
void run_loop(void)
{
    sigset_t blocked;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    event_base_dispatch(loop);
}

void stop_loop(void)
{
    event_base_loopbreak(loop);
}

struct event *new_watch(int descriptor, short what, event_callback_fn callback, void *context)
{
    return need(event_new(loop, descriptor, (short)(what | EV_PERSIST), callback, context));
}

struct event *new_timer(event_callback_fn callback, void *context)
{
    return need(evtimer_new(loop, callback, context));
}

void start_timer(struct event *timer, int64_t milliseconds)
{
    evtimer_add(timer, (&(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000}));
}

void handle_signal(int number, event_callback_fn callback)
{
    event_add(new_watch(number, EV_SIGNAL, callback, NULL), NULL);
}
