/* What mpiexec and a daemon say to each other, on the streams that launchers give.
 *
 * Relays pass a message from mpiexec to every node, unless it is in an envelope for one. */
#ifndef RUNTIME_LAUNCH_PROTOCOL_H
#define RUNTIME_LAUNCH_PROTOCOL_H

/* The daemon's first bytes. What comes before them is a shell's noise. */
#define STREAM_MARKER "\nkeel-daemon 2\n"

enum {
    NOISE_LIMIT = 64 << 10,
    STREAM_MESSAGE_LIMIT = 16 << 20,
    HOST_LIMIT = 16384,
    NODE_RANK_LIMIT = 16384,

    /* A daemon stops reading its ranks' output when mpiexec has this much of it unwritten. */
    OUTPUT_WINDOW = 256 << 10,
    INPUT_CHUNK = 64 << 10,
    STACK_LIMIT = 1 << 20,
};

enum stream_message {
    /* Between neighbours in the tree. */
    STREAM_PLACE = 1, /* see place.c; the first message down */
    STREAM_PULSE,     /* the sender's port and the receiver's, or 0 */
    STREAM_TO,        /* an envelope: node, type, body */
    STREAM_FROM,      /* likewise */

    /* Between daemons, in envelopes. */
    STREAM_FETCH, /* generation, asking rank, its node, rank, key */
    STREAM_VALUE, /* generation, asking rank, the body of WIREUP_VALUE */

    /* From mpiexec. */
    STREAM_SURVEY, /* the binding, for which mpiexec needs each node's CAPACITY to make the plan */
    STREAM_PLAN,   /* see plan.c; the ranks start once each application has followed */
    STREAM_APPLICATION,  /* likewise */
    STREAM_INPUT,        /* bytes, or none at the end; the next waits for INPUT_TAKEN */
    STREAM_CREDIT,       /* bytes of output that have been written */
    STREAM_SIGNAL,       /* signal */
    STREAM_END,          /* signal, to be followed by SIGKILL after the grace period */
    STREAM_AWAITED,      /* generation, in whose fence some node waits */
    STREAM_RELEASE,      /* generation, whose fence all nodes have entered */
    STREAM_QUESTION,     /* the body of WIREUP_QUESTION */
    STREAM_STACK_WANTED, /* serial, rank */
    STREAM_DISMISS,      /* 0; end any ranks, and exit. The end of the stream says the same */

    /* From a daemon. */
    STREAM_ADDRESS, /* the name of its local socket, for clearing up should it be killed */
    STREAM_STARTED, /* rank, process id */
    STREAM_JOINED,  /* rank, the id of the process that has called MPI_Init, its program or "" */
    STREAM_EXITED,  /* rank */
    STREAM_OUTPUT,  /* rank, 1 or 2, bytes */
    STREAM_INPUT_TAKEN, /* 0 or 1 for whether any rank still reads */
    STREAM_CAPACITY,    /* ranks */
    STREAM_FENCE,       /* generation, whose fence all the node's ranks have entered */
    STREAM_NOTICE,      /* text */
    STREAM_FAILURE,     /* enum failure, rank or -1, exit status, text */
    STREAM_STALLED,  /* 0 or 1 for whether all the node's ranks have long been waiting, or ended */
    STREAM_STANDING, /* rank, the question's serial, enum standing, the rank's last call */
    STREAM_ANSWER,   /* rank, the body of WIREUP_ANSWER */
    STREAM_STACK,    /* serial, bytes to show */
    STREAM_DONE,     /* no process is left, and all output has been sent */

    /* On behalf of a daemon. */
    STREAM_LOST, /* the node after the last that is lost with it, exit status, text */
};

enum standing {
    STANDING_UNKNOWN,
    STANDING_ASKED, /* the rank's own answer may follow */
    STANDING_BEFORE_INIT,
    STANDING_IN_INIT,
    STANDING_FINALIZED,
    STANDING_STOPPED,
    STANDING_ENDED,
};

enum failure {
    FAILURE_FATAL,
    FAILURE_ABORT,
    FAILURE_LATE, /* a rank failed after it had finished with MPI, so the others can go on */
};

#endif
