#include "daemon/ranks.h"

#include "common/wireup.h"
#include "daemon/server.h"
#include "daemon/world.h"

#include <keel/os/process.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

/* A rank that has lost its MPI process usually exits at once, with a status that says more. */
enum {
    LOSS_MILLISECONDS = 500
};

static int running_count;
static struct event *grace_timer;

void watch_rank(struct rank *rank)
{
    struct buffer *sending = &node.upstream.sending;
    size_t begun = begin_message(sending, STREAM_STARTED);

    put_number(sending, rank->number);
    put_number(sending, rank->process);
    end_message(sending, begun);

    rank->is_running = true;
    rank->has_group = true;
    running_count++;
}

/* The message leaves with the fence's. */
void note_join(struct rank *rank, pid_t process)
{
    struct buffer *sending = &node.upstream.sending;
    size_t begun = begin_message(sending, STREAM_JOINED);
    char program[PATH_MAX];

    rank->joined_process = process;
    keel_os_find_program(process, program, sizeof program);

    put_number(sending, rank->number);
    put_number(sending, process);
    put_text(sending, program);
    end_message(sending, begun);
}

/* The end of a sentence about the rank's fate. It lasts until the next call. */
static const char *last_words(struct rank *rank)
{
    static char words[64 + KEEL_CALL_SIZE];

    read_vitals(rank);
    snprintf(words, sizeof words, "; its last MPI call was MPI_%s", rank->vitals.last_call);
    return *rank->vitals.last_call ? words : "";
}

void report_loss(struct rank *rank)
{
    report_failure(FAILURE_FATAL, rank, EXIT_FAILURE,
                   "the MPI program of rank %d on %s ended without calling MPI_Finalize%s",
                   rank->number, node.host, last_words(rank));
}

static void on_loss_timer(int descriptor, short what, void *rank)
{
    (void)descriptor;
    (void)what;
    report_loss(rank);
}

void note_loss(struct rank *rank)
{
    if (!rank->loss_timer)
        rank->loss_timer = new_timer(on_loss_timer, rank);
    start_timer(rank->loss_timer, LOSS_MILLISECONDS);
}

static void judge_exit(struct rank *rank, int wait_status)
{
    const char *host = node.host;
    int status = WEXITSTATUS(wait_status);

    if (WIFSIGNALED(wait_status))
        report_failure(FAILURE_FATAL, rank, 128 + WTERMSIG(wait_status),
                       "rank %d on %s was killed by %s%s", rank->number, host,
                       signal_name(WTERMSIG(wait_status)), last_words(rank));
    else if (rank->is_active)
        report_failure(FAILURE_FATAL, rank, status ? status : EXIT_FAILURE,
                       "rank %d on %s exited with status %d, without calling MPI_Finalize%s",
                       rank->number, host, status, last_words(rank));
    else if (status != 0)
        report_failure(rank->joins > 0 ? FAILURE_LATE : FAILURE_FATAL, rank, status,
                       "rank %d on %s exited with status %d", rank->number, host, status);
}

static void on_exit_of(struct rank *rank, int wait_status)
{
    rank->is_running = false;
    running_count--;

    /* Its last words may still be in the socket. */
    drain_client(rank);
    judge_exit(rank, wait_status);
    check_fences();

    if (rank->had_helper && rank->joins == 0)
        report_notice("a rank's program had loaded MPI and never called MPI_Init, so the MPI "
                      "programs that it started ran as jobs of one; for them to join this job, "
                      "start them with \"env -u " OWNER_VARIABLE "\"");

    /* mpiexec only notes these, so they can wait for the next message that matters. */
    size_t begun = begin_message(&node.upstream.sending, STREAM_EXITED);
    put_number(&node.upstream.sending, rank->number);
    end_message(&node.upstream.sending, begun);
}

/* The number of an empty group may be given to a stranger's. */
static void forget_empty_groups(void)
{
    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++)
        if (rank->has_group && !rank->is_running && kill(-rank->process, 0) != 0)
            rank->has_group = false;
}

void reap_ranks(void)
{
    int wait_status;

    for (pid_t process; (process = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++)
            if (rank->is_running && rank->process == process)
                on_exit_of(rank, wait_status);

    forget_empty_groups();
    if (running_count > 0)
        flush_channel(&node.upstream);
    stop_when_finished();
}

void signal_ranks(int signal_number)
{
    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++) {
        bool reached = rank->has_group && kill(-rank->process, signal_number) == 0;

        /* It may have moved to another group. */
        if (rank->is_running && (!reached || signal_number == SIGKILL))
            kill(rank->process, signal_number);
    }
}

static void on_grace_over(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;
    stop_loop();
}

static void start_grace(void)
{
    if (grace_timer)
        return;
    grace_timer = new_timer(on_grace_over, NULL);
    start_timer(grace_timer, node.plan.grace_milliseconds);
}

void end_ranks(int signal_number)
{
    signal_ranks(signal_number);
    signal_ranks(SIGCONT);

    start_grace();
    if (signal_number == SIGKILL)
        stop_loop();
    stop_when_finished();
}

/* A rank's child that holds its output, such as tee, gets the grace period to finish. */
void stop_when_finished(void)
{
    if (running_count > 0)
        return;

    if (open_output_count() == 0)
        stop_loop();
    else
        start_grace();
}

/* The daemon may stay a while, and the number may then be a stranger's. */
static void reap_killed(struct rank *rank)
{
    while (rank->is_running && waitpid(rank->process, NULL, 0) < 0 && errno == EINTR)
        continue;

    running_count -= rank->is_running;
    rank->is_running = false;
    rank->has_group = false;
}

void clear_up_ranks(void)
{
    signal_ranks(SIGKILL);

    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++)
        reap_killed(rank);
    keel_os_end_descendants(-1);

    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++)
        for (int index = 0; index < 2; index++)
            finish_output(&rank->outputs[index]);
}
