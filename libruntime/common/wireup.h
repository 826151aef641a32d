/* What a rank and its daemon say to each other, on a local socket.
 *
 * The rank's environment has KEEL_JOB=ADDRESS and KEEL_JOB_TOKEN=TOKEN, and KEEL_JOB_RANK. The
 * first message on a connection is JOIN, HELPER, NOTICE or ABORT. It begins with the token, the
 * wire-up version, the rank and the process id. The last two have a connection to themselves, so
 * that any thread can send them at any time. */
#ifndef RUNTIME_WIREUP_H
#define RUNTIME_WIREUP_H

/* The process id of the outermost MPI program of a rank, which sets it as it is loaded. */
#define OWNER_VARIABLE "KEEL_JOB_OWNER"

enum {
    WIREUP_VERSION = 2,
    RANK_LIMIT = 1 << 20,
    TOKEN_LENGTH = 32,
    TEXT_LIMIT = 8 << 10,     /* of a notice or an abort's message */
    REQUEST_LIMIT = 16 << 10, /* of a message from a rank */
    REPLY_LIMIT = 8 << 20,    /* of a message to a rank */
};

enum wireup_message {
    /* From a rank. */
    WIREUP_JOIN = 1, /* ..., the current CPU, the bits of the allowed ones */
    WIREUP_HELPER,  /* ...; in place of JOIN, from a process that leaves the rank to its ancestor */
    WIREUP_NOTICE,  /* ..., 0, text */
    WIREUP_ABORT,   /* ..., status, text */
    WIREUP_PUBLISH, /* key, value */
    WIREUP_FENCE,
    WIREUP_FETCH,  /* rank, key */
    WIREUP_ACTIVE, /* 0 or 1 */
    WIREUP_ANSWER, /* serial, state */

    /* From the daemon. */
    WIREUP_WELCOME,  /* with the arena: id (2), secret, size, application, universe, nodes */
    WIREUP_STRANGER, /* another process is that rank, so this one is a job of its own */
    WIREUP_HEARD,
    WIREUP_RELEASE,  /* crowding, the CPU to move to or -1 */
    WIREUP_VALUE,    /* rank, key, 0 or 1 for whether it was published, value */
    WIREUP_QUESTION, /* serial, question */
};

#endif
