/* A launcher starts Keel's daemon on a host, and gives one byte stream to it.
 *
 * Everything else travels on that stream: arguments, environment, secrets, output and signals. The
 * daemon speaks first, with a marker, so a login shell's greeting does no harm. It ends its ranks
 * and itself when the stream closes. Calls come from one thread, in a process that has no other. */
#ifndef KEEL_LAUNCHER_H
#define KEEL_LAUNCHER_H

#include <keel/plugin.h>

#include <sys/types.h>

struct keel_destination {
    size_t size;

    const char *host; /* as the user wrote it */
    bool is_here;     /* it is a name of the calling machine */

    /* The words of a command that runs the daemon on its stdin and stdout, ended by NULL. */
    const char *const *command;

    /* Runs the daemon in a fork of the caller, which saves an exec. Gives its exit status. */
    int (*serve)(int from_launcher, int to_launcher);

    const char *user;   /* to log in as; empty if the user named none */
    int port;           /* to log in at; 0 likewise */
    int outage_seconds; /* how long the host may be out of reach */
};

/* The caller owns all of these. The descriptors are closed on exec, and may be the same one. */
struct keel_stream {
    int from_daemon;
    int to_daemon;
    pid_t process;  /* the child that carries the stream, for the caller to reap, or 0 */
    int complaints; /* that child's stderr, to be quoted should it fail; or 0 */
};

struct keel_launcher {
    size_t size;

    /* Whether `start` is worth trying. The first launcher by priority that says so is used. */
    bool (*reaches)(const struct keel_destination *destination);

    /* Begins to start the daemon, and does not wait for it. A later failure closes the stream.
     * Signals are blocked during the call: unblock them in a child that runs another program. */
    bool (*start)(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error);

    /* A host that it has reached can use it to reach others, so that a job starts as a tree. */
    bool nests;
};

#endif
