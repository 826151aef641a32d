#include "head/ending.h"

#include "common/wireup.h"
#include "head/counter.h"
#include "head/debugger.h"
#include "head/roster.h"
#include "launch/protocol.h"
#include "report/listing.h"

#include <keel/core/settings.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TIMEOUT_STATUS = 124,

    /* When told to end, mpiexec waits this long past the grace period for daemons and readers. */
    PATIENCE_MILLISECONDS = 2000,
};

static const struct launch *launch;
static struct tree *tree;

static int exit_status;
static bool has_status;
static bool is_ending;
static struct event *patience; /* set once the user or the clock has asked for the end */

void open_ending(const struct launch *job_launch, struct tree *job_tree)
{
    launch = job_launch;
    tree = job_tree;
}

bool job_is_ending(void)
{
    return is_ending;
}

int job_status(void)
{
    return exit_status;
}

static void decide_status(int status)
{
    if (!has_status)
        exit_status = status;
    has_status = true;
}

void end_job(int status, int signal_number)
{
    decide_status(status);
    if (!is_ending)
        broadcast_number(tree, STREAM_END, signal_number);
    is_ending = true;
    set_job_state("ending");
}

void announce_end(const char *cause, int culprit)
{
    int others = roster.running - (culprit >= 0 && rank_is_running(culprit));
    const char *which = culprit >= 0 ? "the other " : "";

    if (others == 0)
        say("mpiexec", "%s", cause);
    else if (others == 1)
        say("mpiexec", "%s; ending %srank", cause, culprit >= 0 ? which : "1 ");
    else
        say("mpiexec", "%s; ending %s%d ranks", cause, which, others);
}

void act_on_deadlock(void)
{
    set_job_state("deadlocked");
    if (strcmp(keel_text_setting("deadlock.action"), "end") == 0) {
        announce_end("deadlock.action is \"end\"", -1);
        end_job(EXIT_FAILURE, SIGTERM);
    } else {
        say("mpiexec",
            "the job goes on waiting; \"keel-ps --stack %d\" shows where, and "
            "KEEL_DEADLOCK_ACTION=end ends such jobs",
            (int)getpid());
    }
}

bool take_failure(struct message *message)
{
    int kind = take_number(message, FAILURE_FATAL, FAILURE_LATE);
    int rank = take_number(message, -1, launch->plan.size - 1);
    int status = take_number(message, 0, 255);
    const char *text = take_text(message, TEXT_LIMIT);

    if (message->malformed || is_ending)
        return !message->malformed;

    if (kind == FAILURE_FATAL)
        announce_end(text, rank);
    else if (kind == FAILURE_ABORT && *text)
        say("keel", "%s", text);
    else if (kind == FAILURE_LATE && !has_status)
        say("mpiexec", "%s", text);

    if (kind == FAILURE_LATE) {
        decide_status(status);
    } else {
        announce_abort(text);
        end_job(status, SIGTERM);
    }
    return true;
}

static void on_patience_over(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;

    fell_tree(tree);
    stop_loop();
}

/* The cause is NULL if it has been said. The second time, nothing is waited for. */
static void interrupt(const char *cause, int status, int signal_number)
{
    if (patience) {
        broadcast_number(tree, STREAM_END, SIGKILL);
        start_timer(patience, PATIENCE_MILLISECONDS);
        return;
    }

    if (!is_ending && cause)
        announce_end(cause, -1);
    end_job(status, signal_number);

    patience = new_timer(on_patience_over, NULL);
    start_timer(patience, (int64_t)launch->plan.grace_milliseconds + PATIENCE_MILLISECONDS);
}

static void on_ending_signal(int number, short what, void *context)
{
    char cause[48];

    (void)what;
    (void)context;
    snprintf(cause, sizeof cause, "received %s", signal_name(number));
    interrupt(cause, 128 + number, number);
}

static void on_last_findings(const struct findings *findings, void *context)
{
    struct buffer text = {0};

    (void)context;
    if (patience)
        return;

    write_listing(&text, findings);
    say("mpiexec", "this is what they were doing:\n%s", finish_text(&text));
    buffer_free(&text);
    interrupt(NULL, TIMEOUT_STATUS, SIGTERM);
}

static void on_timeout(int descriptor, short what, void *context)
{
    char cause[64];

    (void)descriptor;
    (void)what;
    (void)context;
    snprintf(cause, sizeof cause, "the time limit of %d s is up", launch->timeout_seconds);
    if (is_ending || roster.running == 0) {
        interrupt(cause, TIMEOUT_STATUS, SIGTERM);
        return;
    }

    announce_end(cause, -1);
    decide_status(TIMEOUT_STATUS);
    inquire((struct keel_question){0}, on_last_findings, NULL);
}

static void on_passing_signal(int number, short what, void *context)
{
    (void)what;
    (void)context;

    broadcast_number(tree, STREAM_SIGNAL, number == SIGTSTP ? SIGSTOP : number);
    if (number == SIGTSTP)
        raise(SIGSTOP);
}

static void take_over_signals(void)
{
    struct sigaction hangup;

    handle_signal(SIGINT, on_ending_signal);
    handle_signal(SIGTERM, on_ending_signal);
    handle_signal(SIGQUIT, on_ending_signal);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        handle_signal(SIGHUP, on_ending_signal);

    handle_signal(SIGUSR1, on_passing_signal);
    handle_signal(SIGUSR2, on_passing_signal);
    handle_signal(SIGTSTP, on_passing_signal);
    handle_signal(SIGCONT, on_passing_signal);

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
}

void watch_signals_and_clock(void)
{
    take_over_signals();
    if (launch->timeout_seconds > 0)
        start_timer(new_timer(on_timeout, NULL), launch->timeout_seconds * INT64_C(1000));
}
