/* The head of a job: it starts a daemon on each host, shows the output, and decides how it ends. */
#ifndef RUNTIME_HEAD_HEAD_H
#define RUNTIME_HEAD_HEAD_H

#include "head/display.h"
#include "launch/plan.h"

struct host {
    const char *name;
    bool is_here;
    int slots;      /* 0 for as many as it has cores */
    int most_slots; /* 0 for no limit */
};

struct launch {
    struct plan plan; /* the head fills in the grace period and the terminal */
    const struct host *hosts;
    int host_count;
    struct display display;
    int timeout_seconds; /* 0 for none */
};

/* Runs the job to its end, and gives the exit status. It takes over the process's signals and
 * standard streams, so call it once, after keel_core_start. */
int run_job(struct launch *wanted);

#endif
