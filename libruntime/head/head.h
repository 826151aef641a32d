/* The head of a job: it starts a daemon on each host, shows the output, and decides how it ends. */
#ifndef RUNTIME_HEAD_HEAD_H
#define RUNTIME_HEAD_HEAD_H

#include "head/display.h"
#include "launch/place.h"
#include "launch/plan.h"

struct launch {
    struct plan plan; /* the head fills in what comes from settings, and the terminal */
    struct host *hosts;
    int host_count;
    struct display display;
    int timeout_seconds; /* 0 for none */
    enum {
        TOOLS_UNWANTED,
        TOOLS_ADMITTED,
        TOOLS_AWAITED, /* one of them releases the ranks from MPI_Init */
    } tools;

    /* If not NULL, this completes the plan, once each host has said how many ranks it takes. */
    void (*lay_out)(void *context, const int *capacities);
    void *context;
};

/* Runs the job to its end, and gives the exit status. It takes over the process's signals and
 * standard streams, so call it once, after keel_core_start. */
int run_job(struct launch *wanted);

#endif
