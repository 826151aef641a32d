/* What ends a job early (a failure, a deadlock, a signal or the clock), and with which status. */
#ifndef RUNTIME_HEAD_ENDING_H
#define RUNTIME_HEAD_ENDING_H

#include "head/head.h"
#include "head/inquiry.h"

/* Comes before the rest. */
void open_ending(const struct launch *job_launch, struct tree *job_tree);

/* From now on, signals end the job or are passed on to it, and its time limit runs. */
void watch_signals_and_clock(void);

/* Says why the job ends, and how many ranks that takes, apart from the culprit (or -1). */
void announce_end(const char *cause, int culprit);

/* The first status stands, and only the first call signals the ranks. */
void end_job(int status, int signal_number);

/* False if the message is malformed. */
bool take_failure(struct message *message);

/* Follows a deadlock's report, as deadlock.action says. */
void act_on_deadlock(void);

bool job_is_ending(void);
int job_status(void);

#endif
