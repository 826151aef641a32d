/* Recognises another MPI's launcher, under which each rank would take itself for a job of one. */
#ifndef RUNTIME_RANK_FOREIGN_H
#define RUNTIME_RANK_FOREIGN_H

#include <keel/plugin.h>

/* Fails if such a launcher has started this process as one of several. */
bool refuse_foreign_launcher(struct keel_error *error);

/* Whether it has, and another of those processes speaks for them all. */
bool is_silent_foreign_rank(void);

#endif
