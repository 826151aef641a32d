/* What mpiexec and a daemon say to each other, on the stream that a launcher gives. */
#ifndef RUNTIME_LAUNCH_PROTOCOL_H
#define RUNTIME_LAUNCH_PROTOCOL_H

/* The daemon's first bytes. What comes before them is a shell's noise. */
#define STREAM_MARKER "\nkeel-daemon 1\n"

enum {
    NOISE_LIMIT = 64 << 10,
    STREAM_MESSAGE_LIMIT = 16 << 20,
    NODE_RANK_LIMIT = 16384,

    /* A daemon stops reading its ranks' output when mpiexec has this much of it unwritten. */
    OUTPUT_WINDOW = 256 << 10,
    INPUT_CHUNK = 64 << 10,
};

enum stream_message {
    /* From mpiexec. */
    STREAM_PLAN = 1,    /* see plan.c; the ranks start once each application has followed */
    STREAM_APPLICATION, /* likewise */
    STREAM_INPUT,       /* bytes, or none at the end; the next waits for INPUT_TAKEN */
    STREAM_CREDIT,      /* bytes of output that have been written */
    STREAM_SIGNAL,      /* signal */
    STREAM_END,         /* signal, to be followed by SIGKILL after the grace period */

    /* From a daemon. */
    STREAM_ADDRESS, /* the name of its local socket, for clearing up should it be killed */
    STREAM_STARTED, /* rank, process id */
    STREAM_EXITED,  /* rank */
    STREAM_OUTPUT,  /* rank, 1 or 2, bytes */
    STREAM_INPUT_TAKEN,
    STREAM_NOTICE,  /* text */
    STREAM_FAILURE, /* enum failure, rank or -1, exit status, text */
    STREAM_DONE,    /* no process is left, and all output has been sent */
};

enum failure {
    FAILURE_FATAL,
    FAILURE_ABORT,
    FAILURE_LATE, /* a rank failed after it had finished with MPI, so the others can go on */
};

#endif
