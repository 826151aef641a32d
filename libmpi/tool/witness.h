/* Answers the launcher's questions about what this rank is doing. */
#ifndef KEEL_TOOL_WITNESS_H
#define KEEL_TOOL_WITNESS_H

#include <keel/runtime/state.h>

/* The helper thread calls it, with the lock held. */
keel_witness testify;

/* Notes that the program has asked for MPI_THREAD_MULTIPLE: any of its threads may yet send. */
void witness_note_threads(void);

#endif
