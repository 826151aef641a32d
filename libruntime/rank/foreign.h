/* Recognises another MPI's launcher, under which each rank would take itself for a job of one. */
#ifndef RUNTIME_RANK_FOREIGN_H
#define RUNTIME_RANK_FOREIGN_H

#include <keel/plugin.h>

/* Whether such a launcher has started this process as one of several. */
bool has_foreign_launcher(void);

/* Fails, naming that launcher. */
bool refuse_foreign_launcher(struct keel_error *error);

/* Call this after joining its job. The programs that this process runs are then jobs of one. */
void hide_foreign_launcher(void);

/* Whether there is such a launcher, and another of its processes speaks for them all. */
bool is_silent_foreign_rank(void);

#endif
