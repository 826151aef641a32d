/* What the daemons are told to run. It is the same for all. */
#ifndef RUNTIME_LAUNCH_PLAN_H
#define RUNTIME_LAUNCH_PLAN_H

#include "common/wire.h"
#include "launch/binding.h"
#include "launch/support.h"

#include <keel/kvs.h>

enum {
    STDIN_ALL = -2,
    STDIN_NONE = -1
};

/* One program of the command line. Ranks are numbered through the applications in order. */
struct application {
    int rank_count;
    struct texts arguments;
    struct texts environment;
    struct texts named; /* the variables that the command line gives, as NAME or NAME=VALUE */
    bool inherits_all;
    const char *folder;
    const char *search_path; /* looked in before PATH; may be empty */
};

struct plan {
    int32_t id[2];
    unsigned char secret[KEEL_SECRET_SIZE];
    int size;
    int universe_size;
    int *node_of;
    int application_count;
    struct application *applications;

    int stdin_rank;
    int grace_milliseconds;
    int stall_milliseconds; /* 0 if stalls are not watched for */
    bool is_profiled;
    bool has_terminal; /* each rank's stdout is to be one too */
    int terminal_rows;
    int terminal_columns;
    struct binding binding;
};

/* Puts STREAM_PLAN and each STREAM_APPLICATION. */
void put_plan(struct buffer *buffer, const struct plan *plan);

/* These copy what they read, for good. The first leaves room for the applications. */
bool take_plan(struct message *message, struct plan *plan);
bool take_application(struct message *message, struct application *application);

/* Fields that other messages have too. */
char *take_copy(struct message *message);
void put_texts(struct buffer *buffer, const struct texts *texts);
void take_texts(struct message *message, int least, struct texts *texts);
void put_binding(struct buffer *buffer, const struct binding *binding);
void take_binding(struct message *message, struct binding *binding);

#endif
