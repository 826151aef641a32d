/* How ranks learn what other ranks have published. A kvs plugin is one of two things.
 *
 * A store keeps the values that are known already. An exchange makes the process a rank of a job,
 * and carries values between ranks: Keel's daemon is one, and a plugin can take its place under
 * another launcher. Within a process, calls do not overlap unless they say so. */
#ifndef KEEL_KVS_H
#define KEEL_KVS_H

#include <keel/arena.h>

#define KEEL_KEY_LIMIT 255
#define KEEL_VALUE_LIMIT 4096
#define KEEL_SECRET_SIZE 32

struct keel_store {
    size_t size;

    /* What one rank puts, every rank of its node that uses this store can get. */
    bool is_shared;

    bool (*open)(const struct keel_arena *arena, int job_size, struct keel_error *error);

    /* Copies a value, in place of any older one. It fails only for lack of memory. */
    bool (*put)(int rank, const char *key, const void *value, size_t size);

    /* A value, which lasts until this process next puts one, or NULL. */
    const void *(*get)(int rank, const char *key, size_t *size);
};

/* What an exchange knows of a job. */
struct keel_membership {
    size_t size;

    uint64_t job;
    int rank;
    int job_size;
    int application;
    int universe_size;
    const int *node_of; /* for each rank, counting from 0; it lasts as long as the process */
    int arena_file;     /* the node's arena, or -1 for the ranks to make one */
    unsigned char secret[KEEL_SECRET_SIZE]; /* with -1 they also draw this, and `job` */
};

/* Takes the answer to a `fetch`. `value` is NULL if the rank did not publish that key. */
typedef void keel_answer(int rank, const char *key, const void *value, size_t size);

struct keel_exchange {
    size_t size;

    /* KEEL_RETRY means that this is not the launcher that started the process: try another. */
    enum keel_result (*join)(struct keel_membership *membership, keel_answer *answer,
                             struct keel_error *error);

    bool (*publish)(const char *key, const void *value, size_t size, struct keel_error *error);

    /* Sleeps until all ranks have called it. What they published before can then be fetched. */
    bool (*fence)(struct keel_error *error);

    /* Asks for a value, without waiting. The answer comes inside `progress` or `fence`. */
    bool (*fetch)(int rank, const char *key, struct keel_error *error);

    /* The descriptor is readable when `progress`, which never blocks, has work. */
    int (*descriptor)(void);
    void (*progress)(void);

    /* Optional: while a rank is active, its exit is a failure that ends the job. It begins active.
     * Without this call, the process itself calls `abort` if it exits while active. */
    void (*set_active)(bool active);

    /* Any thread may call these two, at any time. `notice` is optional, and gives whether the
     * launcher has taken the text to show it. `abort` has the other ranks ended, and gives whether
     * the launcher was told; the caller then exits. If there is no `notice`, the caller has shown
     * the text already. */
    bool (*notice)(const char *text);
    bool (*abort)(int status, const char *text);

    /* Optional: called when the process exits in good order. */
    void (*leave)(void);
};

struct keel_rank_process {
    const char *host; /* both texts last as long as the process */
    const char *program;
    int id; /* 0 until it has started */
    bool has_ended;
};

/* What mpiexec offers a tool server. Call these only from within `progress`. */
struct keel_tool_host {
    size_t size;

    int (*count_ranks)(void); /* 0 until the job has been laid out */
    struct keel_rank_process (*describe_rank)(int rank);

    /* Lets ranks that are held in MPI_Init go on, and no longer holds any that get there. */
    void (*release)(void);
};

/* Lets debuggers and other tools connect to mpiexec, when the user asks for that. */
struct keel_tool_server {
    size_t size;

    /* Gives a descriptor that is readable when `progress`, which never blocks, has work; or -1. */
    int (*open)(const struct keel_tool_host *host, struct keel_error *error);
    void (*progress)(void);

    /* Tells the tools that all ranks are held. */
    void (*announce_hold)(void);
    void (*close)(void);
};

/* A plugin sets one of the first two, and may add the third. */
struct keel_kvs {
    size_t size;

    const struct keel_store *store;
    const struct keel_exchange *exchange;
    const struct keel_tool_server *tool_server;
};

#endif
