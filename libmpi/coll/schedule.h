/* Keeps and runs the schedules that plugins build. Their memory is the run's scratch. */
#ifndef KEEL_COLL_SCHEDULE_H
#define KEEL_COLL_SCHEDULE_H

#include "coll/call.h"

void schedule_append(struct keel_call *seen, const struct keel_step *step);

/* After TASK_OVER, and after abandoning, the call has no schedule. */
OUT_OF_LINE enum task_state schedule_advance(struct call *call);
COLD void schedule_abandon(struct call *call);

#endif
