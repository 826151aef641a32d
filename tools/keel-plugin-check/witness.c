#include "witness.h"

#include <keel/runtime/job.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

static char speaker[24];
static bool is_in_job;

static char step[160];
static const char *volatile running;

void identify(int rank, bool has_joined)
{
    snprintf(speaker, sizeof speaker, "rank %d: ", rank);
    is_in_job = has_joined;
}

__attribute__((format(printf, 3, 0))) static _Noreturn void
end_with(int status, const char *prefix, const char *format, va_list arguments)
{
    char text[2048];
    int length = snprintf(text, sizeof text, "%s", prefix);

    vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    if (is_in_job)
        keel_job_abort(status, text);

    fprintf(stderr, "%s\n", text);
    _exit(status);
}

void wrong(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    end_with(EXIT_FAILURE, speaker, format, arguments);
}

void skip(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    end_with(STATUS_SKIPPED, "", format, arguments);
}

void expect(bool condition, const char *format, ...)
{
    va_list arguments;

    if (condition)
        return;

    va_start(arguments, format);
    end_with(EXIT_FAILURE, speaker, format, arguments);
}

/* The plugin's destructors run, as in any program. */
void pass(void)
{
    doing("exiting");
    if (is_in_job)
        keel_job_set_active(false);

    puts("\n" PASSED_LINE);
    exit(EXIT_SUCCESS);
}

void doing(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
}

const char *enter(const char *function)
{
    const char *outer = running;

    running = function;
    return outer;
}

void leave(const char *outer)
{
    running = outer;
}

static void tell_whereabouts(const char *event)
{
    const char *function = running;
    const char *parts[] = {
        speaker, event, function ? " in " : "", function ? function : "", " while ", step, "\n",
    };
    struct iovec pieces[COUNT_OF(parts)];

    for (size_t index = 0; index < COUNT_OF(parts); index++)
        pieces[index] = (struct iovec){(char *)parts[index], strlen(parts[index])};
    (void)!writev(STDERR_FILENO, pieces, COUNT_OF(pieces));
}

static void on_question(int number)
{
    (void)number;
    tell_whereabouts("stuck");
}

static void on_crash(int number)
{
    tell_whereabouts("crashed");
    raise(number);
}

void watch_signals(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction once = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_question, .sa_flags = SA_RESTART},
              NULL);
    for (size_t index = 0; index < COUNT_OF(crashes); index++)
        sigaction(crashes[index], &once, NULL);
}

const void *load_plugin(void)
{
    const struct keel_candidate *candidates;
    struct keel_error error;
    size_t count;

    /* The driver has named this plugin as the only one of its kind. */
    doing("being loaded");
    if (!keel_select_plugins(request.plugin->kind, &candidates, &count, &error))
        wrong("%s", error.text);

    const size_t *table = keel_load_plugin(candidates, &error);

    expect(table, "%s", error.text);
    expect(*table % sizeof(void *) == 0 && *table < 4096,
           "its table begins with %zu, which is not the size of a table", *table);
    watch_signals();
    return table;
}

void check_load(void)
{
    load_plugin();
}

void perform(const struct check *check)
{
    doing("starting");
    watch_signals();
    check->perform();
    pass();
}

void *allocate(size_t size)
{
    void *memory = calloc(1, MAX(size, 1));

    expect(memory, "there is no memory for %zu bytes", size);
    return memory;
}

uint64_t scramble(uint64_t seed, uint64_t more)
{
    uint64_t bits = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15) + more;

    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

void fill_bytes(void *bytes, size_t size, uint64_t seed)
{
    for (size_t place = 0; place < size; place += sizeof seed) {
        uint64_t word = scramble(seed, place);

        memcpy((char *)bytes + place, &word, MIN(sizeof word, size - place));
    }
}

size_t first_wrong_byte(const void *bytes, size_t size, uint64_t seed)
{
    uint64_t word = 0;

    for (size_t place = 0; place < size; place++) {
        if (place % sizeof word == 0)
            word = scramble(seed, place);
        if (((const char *)bytes)[place] != ((const char *)&word)[place % sizeof word])
            return place;
    }
    return size;
}
