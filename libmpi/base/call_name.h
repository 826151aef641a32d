/* Which procedure the program has called, for reports. Names lack their "MPI_". */
#ifndef KEEL_BASE_CALL_NAME_H
#define KEEL_BASE_CALL_NAME_H

#include <keel/runtime/state.h>

#include <string.h>

/* In shared memory once the job is joined. The lock guards it. */
extern struct keel_vitals *vitals;

/* The calling thread's latest call. */
extern _Thread_local const char *call_name __attribute__((tls_model("initial-exec")));

/* Entry points call it with a constant, which makes it a few stores. */
static inline void note_call(const char *name, size_t size)
{
    call_name = name;
    memcpy(vitals->last_call, name, size);
}

#endif
