/* What ranks have published: kept in a store, and fetched through an exchange when it is not. */
#ifndef RUNTIME_RANK_VALUES_H
#define RUNTIME_RANK_VALUES_H

#include <keel/runtime/job.h>

/* Opens the first store that works. `exchange` is NULL for a job of one that no launcher made. */
bool open_values(const struct keel_job *job, const struct keel_exchange *exchange,
                 struct keel_error *error);

keel_answer take_fetched_value;

/* After a fence, a key that was missing may be there. */
void forget_missing_values(void);

#endif
