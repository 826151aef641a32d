/* The words in which reports speak of ranks and their waits. Each adds to a text. */
#ifndef RUNTIME_REPORT_PHRASES_H
#define RUNTIME_REPORT_PHRASES_H

#include "head/display.h"
#include "head/inquiry.h"

__attribute__((format(printf, 2, 3))) void write_text(struct buffer *text, const char *format, ...);

/* For what a program or a user has named: control characters become question marks. */
void write_name(struct buffer *text, const char *name);

/* Ends a text with a zero, and gives it. */
const char *finish_text(struct buffer *text);

/* "rank 3", or "ranks 0-2,5", of ascending numbers. A long list is cut, and ends with its count. */
void write_ranks(struct buffer *text, const int *ranks, int count);

/* Who is speaking of an envelope, and how. Ranks share a line if their words are the same. */
struct viewpoint {
    int rank;
    int job_size;
    enum detail {
        DETAIL_EXACT,
        DETAIL_RELATIVE, /* a peer is "rank+1" */
        DETAIL_BRIEF,    /* no peer, tag or communicator */
    } detail;
};

void write_comm(struct buffer *text, const struct keel_comm_label *comm);

/* "from rank 1 with tag 7 on MPI_COMM_WORLD" */
void write_origin(struct buffer *text, const struct keel_envelope *envelope,
                  struct viewpoint viewpoint);

/* "in MPI_Recv, waiting for a message from ..." */
void write_wait(struct buffer *text, const struct keel_wait *wait, struct viewpoint viewpoint);

/* What a rank that is in no long wait is doing, as in "stopped; its last call was MPI_Send". */
void write_standing(struct buffer *text, const struct testimony *testimony);

#endif
