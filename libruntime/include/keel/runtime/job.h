/* A rank's view of its job, whoever started it. Calls must not overlap, but for keel_job_abort. */
#ifndef KEEL_RUNTIME_JOB_H
#define KEEL_RUNTIME_JOB_H

#include <keel/kvs.h>
#include <keel/runtime/state.h>

enum keel_crowding {
    KEEL_UNCROWDED,
    KEEL_SHORT_OF_CORES, /* ranks take turns on cores: yielding lets a peer run */
    KEEL_SHORT_OF_QUOTA, /* a CPU quota binds: any kind of spinning uses it up */
};

struct keel_job {
    uint64_t id;
    int rank;
    int size;
    int application; /* which program of the command line this rank runs */
    int universe_size;
    int node_count;
    enum keel_crowding crowding; /* the same on a whole node; known after the first fence */
    const struct keel_arena *arena;

    /* Random, the same on all ranks, and known to nobody else. It must reach no log. */
    unsigned char secret[KEEL_SECRET_SIZE];

    struct keel_vitals *vitals; /* this rank's, for it to keep up */
};

/* Starts libcore and joins the job, or makes a job of one if no launcher started the process.
 * The job lasts as long as the process; later calls give the same one. NULL on failure. */
const struct keel_job *keel_job_join(struct keel_error *error);

/* The node of a rank, from 0 to node_count - 1, and its place among that node's ranks. */
int keel_job_node_of(int rank);
int keel_job_local_rank_of(int rank);

/* Publishes a value of at most KEEL_VALUE_LIMIT bytes, which others can read after a fence.
 * A key has 1 to KEEL_KEY_LIMIT bytes, and is published once. */
bool keel_job_publish(const char *key, const void *value, size_t size, struct keel_error *error);

/* Waits, asleep, until every rank of the job has called it. */
bool keel_job_fence(struct keel_error *error);

/* Reads what a rank published, without blocking, into KEEL_VALUE_LIMIT bytes at `value`. A key
 * that it did not publish gives KEEL_DONE and a size of 0. KEEL_RETRY means that the value has been
 * asked for: try again after the job's descriptor was readable. */
enum keel_result keel_job_lookup(int rank, const char *key, void *value, size_t *size,
                                 struct keel_error *error);

/* A descriptor that is readable when keel_job_progress has work, or -1 if it never has. That call
 * does not block. It ends the process if the launcher is gone. */
int keel_job_descriptor(void);
void keel_job_progress(void);

/* Has keel_job_progress answer the launcher's questions. */
void keel_job_set_witness(keel_witness *witness);

/* While a rank is active, its exit is a failure that ends the job. It begins active. */
void keel_job_set_active(bool active);

/* Ends the whole job with an exit status. Of all ranks' messages only the first is shown, as
 * "keel: MESSAGE". Flushes stdio. Any thread may call it, even after a failed join, or none. */
_Noreturn void keel_job_abort(int status, const char *message);

#endif
