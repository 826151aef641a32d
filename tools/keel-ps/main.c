/* keel-ps: the user's jobs on this machine, and what the ranks of one are doing. */
#include "common/counter.h"
#include "common/local_socket.h"
#include "launch/channel.h"

#include <keel/os/address.h>

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BAD_USAGE = 2,

    /* For the first words of an answer. mpiexec itself waits up to two seconds for the ranks. */
    SUMMARY_MILLISECONDS = 1000,
    LISTING_MILLISECONDS = 5000,
};

static const char help[] =
    "Usage: keel-ps [JOB]\n"
    "       keel-ps --stack JOB [RANK...]\n"
    "Lists your jobs whose mpiexec runs on this machine. For one JOB, which is the process id of\n"
    "its mpiexec, shows each rank's host, process id, queues and current call.\n"
    "\n"
    "  --stack           also show the stacks of these ranks, or of all; needs eu-stack\n"
    "  --help, --version\n";

enum outcome {
    ANSWERED,
    REFUSED,
    SILENT,
    GONE,
};

static struct texts counters;
static struct event *patience;
static enum outcome outcome;

static void note_counter(const char *name)
{
    add_text(&counters, name);
}

static int job_at(const char *counter)
{
    return (int)strtol(strchr(counter + sizeof COUNTER_NAME, '-') + 1, NULL, 10);
}

static int by_job(const void *one, const void *other)
{
    return job_at(*(char *const *)one) - job_at(*(char *const *)other);
}

static void find_counters(void)
{
    char start[32];

    snprintf(start, sizeof start, COUNTER_NAME "-%u-", (unsigned)geteuid());
    keel_os_visit_addresses(start, note_counter);
    if (counters.count > 0)
        qsort(counters.items, (size_t)counters.count, sizeof *counters.items, by_job);
}

static void end_with(enum outcome how)
{
    outcome = how;
    stop_loop();
}

static bool on_answer(void *context, struct message *message)
{
    size_t size = 0;
    const char *text =
        message->type == COUNTER_END ? "" : take_bytes(message, COUNTER_MESSAGE_LIMIT, &size);

    (void)context;
    event_del(patience);
    if (message->type == COUNTER_REFUSAL) {
        fprintf(stderr, "keel-ps: %.*s", (int)size, text);
        end_with(REFUSED);
    } else if (message->type == COUNTER_END) {
        end_with(ANSWERED);
    } else {
        fwrite(text, 1, size, stdout);
        fflush(stdout);
    }
    return !message->malformed;
}

static void on_close(void *context)
{
    (void)context;
    stop_loop();
}

static void on_patience_over(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;
    end_with(SILENT);
}

/* Shows the answer to a request, which it frees. */
static enum outcome ask(const char *counter, struct buffer request, int milliseconds)
{
    int connection = connect_to_own_user(counter);
    struct channel channel = {
        .input = connection,
        .output = connection,
        .limit = COUNTER_MESSAGE_LIMIT,
        .on_message = on_answer,
        .on_close = on_close,
        .sending = request,
    };

    if (connection < 0) {
        outcome = errno == EAGAIN ? SILENT : GONE;
        buffer_free(&request);
        return outcome;
    }

    outcome = GONE;
    open_channel(&channel);
    flush_channel(&channel);
    start_timer(patience, milliseconds);
    run_loop();

    if (channel.is_open)
        close_channel(&channel);
    free_channel(&channel);
    return outcome;
}

static int list_jobs(void)
{
    printf(SUMMARY_FORMAT "COMMAND\n", "JOB", "RANKS", "HOSTS", "TIME", "STATE");

    for (int index = 0; index < counters.count; index++) {
        struct buffer request = {0};
        char job[16];

        end_message(&request, begin_message(&request, COUNTER_SUMMARY));
        snprintf(job, sizeof job, "%d", job_at(counters.items[index]));
        if (ask(counters.items[index], request, SUMMARY_MILLISECONDS) == SILENT)
            printf(SUMMARY_FORMAT "(its mpiexec does not answer)\n", job, "-", "-", "-", "stopped");
    }
    return EXIT_SUCCESS;
}

static int parse_number(const char *what, const char *word)
{
    char *end;
    long number = strtol(word, &end, 10);

    if (end == word || *end || number < 0 || number > INT_MAX) {
        fprintf(stderr, "keel-ps: \"%s\" is not the number of a %s; try --help\n", word, what);
        _exit(BAD_USAGE);
    }
    return (int)number;
}

static struct buffer request_listing(bool wants_stacks, char **ranks)
{
    struct buffer request = {0};
    size_t begun = begin_message(&request, COUNTER_LISTING);

    put_number(&request, wants_stacks);
    for (; *ranks; ranks++)
        put_number(&request, parse_number("rank", *ranks));
    end_message(&request, begun);
    return request;
}

static int show_job(int job, bool wants_stacks, char **ranks)
{
    enum outcome how = GONE;

    for (int index = 0; index < counters.count && how == GONE; index++)
        if (job_at(counters.items[index]) == job)
            how = ask(counters.items[index], request_listing(wants_stacks, ranks),
                      LISTING_MILLISECONDS);

    if (how == GONE)
        fprintf(stderr, "keel-ps: no job of yours runs here as %d; keel-ps lists them\n", job);
    if (how == SILENT)
        fprintf(stderr, "keel-ps: the mpiexec of job %d does not answer; is it stopped?\n", job);
    return how == ANSWERED ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    static const struct option options[] = {
        {"stack", no_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    bool wants_stacks = false;

    for (int option; (option = getopt_long_only(count, arguments, "shV", options, NULL)) != -1;) {
        if (option == 'h' || option == 'V')
            return fputs(option == 'h' ? help : "keel-ps (Keel MPI) " KEEL_VERSION "\n", stdout) <
                   0;
        if (option != 's') {
            fputs("Try keel-ps --help.\n", stderr);
            return BAD_USAGE;
        }
        wants_stacks = true;
    }
    if (wants_stacks ? optind == count : optind + 1 < count) {
        fputs("keel-ps: name one job, and ranks only after --stack; try --help\n", stderr);
        return BAD_USAGE;
    }

    signal(SIGPIPE, SIG_IGN);
    open_loop(false);
    patience = new_timer(on_patience_over, NULL);
    find_counters();

    if (optind == count)
        return list_jobs();
    return show_job(parse_number("job", arguments[optind]), wants_stacks, arguments + optind + 1);
}
