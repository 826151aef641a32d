/* Decides whether a job that has stalled can ever go on, and says so once if it cannot.
 *
 * It takes two inquiries in a row in which every rank is stuck or has ended, every packet that was
 * sent has been received, and no count has moved though each rank has looked for work. */
#ifndef RUNTIME_HEAD_DEADLOCK_H
#define RUNTIME_HEAD_DEADLOCK_H

#include <stdbool.h>

/* Says whether the ranks of all nodes have been waiting for long. `found` follows the report. */
void note_stall(bool is_whole_job, void (*found)(void));

#endif
