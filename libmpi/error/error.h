/* Failures. A function that fails describes why, and returns the error class; the entry point
 * raises it on an error handler. The description belongs to the calling thread. */
#ifndef KEEL_ERROR_ERROR_H
#define KEEL_ERROR_ERROR_H

#include "base/object.h"

#include <mpi.h>

/* The text names the argument and its value, as in "dest is 7, but MPI_COMM_WORLD has 4 ranks". */
COLD PRINTF_LIKE(1) void describe_failure(const char *format, ...);

/* Describes a failure and gives its class. A macro, so that compilers and analysers see the value.
 */
#define fail(class, ...) (describe_failure(__VA_ARGS__), (class))
#define fail_no_memory() fail(MPI_ERR_NO_MEM, "out of memory")

/* For a collective call that has failed on another rank. That rank's own message may never show. */
COLD void describe_failure_on(int rank, int class);
#define fail_on_rank(rank, class) (describe_failure_on(rank, class), (class))

/* Raises the current failure on this object, or through this error handler, rather than on the
 * call's own. NULL does nothing. */
COLD void error_blame(void *object);

/* Calls the error handler of the object, or MPI_COMM_SELF's for NULL, and gives the code. */
COLD int error_raise_and_unlock(void *object, const char *function, int code);

/* Formats a message that begins with this process's rank. */
PRINTF_LIKE(2) void error_message(char message[MPI_MAX_ERROR_STRING], const char *format, ...);

/* Ends the job, for a fault that no call could report. Any thread may call it. */
COLD PRINTF_LIKE(1) _Noreturn void fatal(const char *format, ...);

#endif
