/* Buffers with gaps. The standard has a call treat a section's elements as if they lay side by
 * side. Blocking calls and collectives get a copy in which they do; other calls get a datatype that
 * steps over the gaps. Each function leaves a section without gaps as it is. */
#ifndef KEEL_FORTRAN_SECTIONS_H
#define KEEL_FORTRAN_SECTIONS_H

#include "fortran/descriptors.h"

#include <mpi.h>

/* No call has more buffers. */
#define MOST_SECTIONS 3

/* One call's. After a failure, which has been raised, `code` is set and the call must not be made.
 */
struct sections {
    const char *function;
    int code;
    struct copy *copies;
    int overlay_count;
    MPI_Datatype overlays[MOST_SECTIONS];
};

/* Gives the address to use in the section's place. */
void *section_copy(struct sections *sections, struct section section, bool is_written);

/* Changes the datatype, and gives the count to use. The count is that of each partition. */
MPI_Count section_overlay(struct sections *sections, struct section section, int partitions,
                          MPI_Count count, int *datatype);

void section_refuse_gaps(struct sections *sections, struct section section);

/* Writes the copies back and frees them: now, or when the collective's request, if there is one,
 * has completed. Gives `code`. */
int sections_close(struct sections *sections, const int *request);

/* Raises a failure, unless one has been raised. */
void sections_fail(struct sections *sections, int error_class, const char *text);

#endif
