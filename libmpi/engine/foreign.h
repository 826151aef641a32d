/* Processes of other jobs. They get the numbers that follow this job's ranks, in the order in which
 * this process hears of them, so such a number means nothing to any other process. */
#ifndef KEEL_ENGINE_FOREIGN_H
#define KEEL_ENGINE_FOREIGN_H

#include "engine/engine.h"

#include <keel/transport.h>

/* All that it takes to reach a process from another job. It must reach no log. */
struct card {
    uint64_t job;
    uint64_t transport;
    int32_t rank;
    uint32_t address_size; /* 0 if other jobs cannot reach it */
    unsigned char secret[KEEL_SECRET_SIZE];
    unsigned char address[KEEL_ADDRESS_LIMIT];
};

static inline bool process_is_foreign(int process)
{
    return process >= engine_job->size;
}

/* Whether this process has heard of any. */
bool foreigners_exist(void);

/* Whether one that may be running is in a communicator with this process. */
bool foreigners_are_held(void);

struct keel_process process_name(int process);

/* Fills in this process's card, and lets in whoever shows its secret. Gives an error class; even
 * after a failure the card is good within the job. */
int card_of_self(struct card *card);

/* Gives the number of a card's process, which may be of this job. An error class. */
int card_admit(const struct card *card, int *process);

/* Counts a communicator that begins (1) or ceases (-1) to hold the process. The loss of one that is
 * held ends the job. */
void process_hold(int process, int change);

/* Why the process is out of reach for good, or NULL if that is not known. */
const char *process_loss(int process);

/* The rest is for the engine itself. */

/* The number for a name, which is made at first need. */
int process_named(struct keel_process name);

/* NULL if no card of that process has been admitted. */
const struct card *foreign_card(struct keel_process name);

void foreign_part(int process);
void foreign_lose(int process, const char *reason);

#endif
