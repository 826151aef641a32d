/* Forwards a rank's stdout or stderr to mpiexec, on credit. */
#ifndef RUNTIME_DAEMON_OUTPUT_H
#define RUNTIME_DAEMON_OUTPUT_H

#include "daemon/lines.h"

#include <sys/queue.h>

struct output {
    bool is_open;
    int rank;
    int stream;
    int descriptor;
    bool is_terminal;
    struct lines lines;
    struct event *readable;
    struct event *timer;
    bool is_stalled; /* for lack of credit */
    TAILQ_ENTRY(output) stalled;
};

/* Gives the rank's end, for the caller to close, or -1 and errno. */
int open_output(struct output *output, int rank, int stream);
int open_output_count(void);
void add_output_credit(int bytes);

/* Sends what the rank has written so far, as far as the credit goes. */
void hurry_output(struct output *output);

/* Sends the rest, whatever the credit, once the writers are dead. */
void finish_output(struct output *output);

#endif
