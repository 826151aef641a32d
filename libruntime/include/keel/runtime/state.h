/* What a rank tells its launcher of itself: for keel-ps, and for reports of crashes and deadlocks.
 *
 * Ranks are numbered as in the job. The names of calls lack their "MPI_". */
#ifndef KEEL_RUNTIME_STATE_H
#define KEEL_RUNTIME_STATE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    KEEL_CALL_SIZE = 40,
    KEEL_COMM_NAME_SIZE = 64,
    KEEL_WAIT_LIMIT = 4,
    KEEL_HISTORY_LIMIT = 4,
    KEEL_HISTORY_LENGTH = 8,

    KEEL_ANY = -1,       /* source or tag */
    KEEL_OTHER_JOB = -2, /* in place of a rank */
};

/* This lies in shared memory, so the daemon can read it without the rank's help, or after it. */
struct keel_vitals {
    char last_call[KEEL_CALL_SIZE];

    /* 0 while no thread is in a long wait. It grows whenever one begins or ends such a wait. */
    uint64_t wait_number;
};

struct keel_comm_label {
    uint64_t context;
    int size; /* of both groups, if there are two */
    char name[KEEL_COMM_NAME_SIZE];
};

struct keel_envelope {
    struct keel_comm_label comm;
    int peer;
    int tag;
    uint64_t size;
};

struct keel_collective_call {
    char name[KEEL_CALL_SIZE];
    uint64_t number; /* among its communicator's, from 1 */
    int root;        /* KEEL_ANY, and a size of 0, where ranks need not agree on them */
    uint64_t size;
};

enum keel_wait_kind {
    KEEL_WAIT_OTHER,
    KEEL_WAIT_RECEIVE,
    KEEL_WAIT_SEND,
    KEEL_WAIT_PEER,       /* of the envelope, only the peer is set */
    KEEL_WAIT_LOCK,       /* the peer owns it, but any rank may hold it */
    KEEL_WAIT_COLLECTIVE, /* of the envelope, only the communicator is set */
};

/* What one thread waits for. */
struct keel_wait {
    char call[KEEL_CALL_SIZE];
    int kind;
    bool has_alternatives;
    struct keel_envelope envelope;
    struct keel_collective_call collective;
};

/* A rank's latest collective calls on one communicator. */
struct keel_history {
    bool is_member;
    uint64_t count;
    struct keel_collective_call
        calls[KEEL_HISTORY_LENGTH]; /* by their numbers, modulo the length */
};

struct keel_question {
    const unsigned char *ended; /* a bit for each rank, whose packets are not to be counted */
    int context_count;
    uint64_t contexts[KEEL_HISTORY_LIMIT]; /* whose histories are wanted */
};

struct keel_state {
    /* Only a packet or a flag from another rank of the job could make this one go on. */
    bool is_stuck;

    /* A thread of the program has looked for work since the last question. */
    bool has_looked;

    /* These only grow. Over the job, the first two are equal if nothing is on its way. */
    uint64_t packets_sent;
    uint64_t packets_received;
    uint64_t steps;

    uint64_t receives;
    uint64_t sends;
    uint64_t unexpected;

    int wait_count;
    struct keel_wait waits[KEEL_WAIT_LIMIT];

    /* The unexpected message that is most like what the first wait is for, or else the oldest. */
    bool has_stray;
    struct keel_envelope stray;

    int history_count;
    struct keel_history histories[KEEL_HISTORY_LIMIT];
};

/* Fills a state that is all zero. */
typedef void keel_witness(const struct keel_question *question, struct keel_state *state);

static inline bool keel_has_ended(const struct keel_question *question, int rank)
{
    return question->ended[rank / 8] >> rank % 8 & 1;
}

/* In how many of communicator, source and tag a message fails to fit a receive. */
static inline int keel_count_misfits(const struct keel_envelope *wanted,
                                     const struct keel_envelope *message)
{
    return (wanted->comm.context != message->comm.context) +
           (wanted->peer != KEEL_ANY && wanted->peer != message->peer) +
           (wanted->tag != KEEL_ANY && wanted->tag != message->tag);
}

#endif
