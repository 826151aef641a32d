/* Starting processes, looking at them, and making sure that they end. Adopting and ending them is
 * not safe among threads. */
#ifndef KEEL_OS_PROCESS_H
#define KEEL_OS_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct keel_spawn {
    const char *path;
    char *const *arguments;
    char *const *environment;
    int streams[3]; /* become descriptors 0 to 2, and are none of those; -1 to inherit */
    const sigset_t *set_signals; /* those that the caller handles or ignores, to be reset */
    struct rlimit descriptor_limit;
};

/* Starts a program in a process group of its own, with no signal blocked. Where the system can,
 * it is killed when the calling thread ends. Gives 0, or the errno value of the failure. */
int keel_os_spawn(const struct keel_spawn *spawn, pid_t *process);

/* Where the system can, makes the caller the parent of each descendant that loses its own. */
void keel_os_adopt_orphans(void);

/* Kills and reaps the caller's children, and those that it adopts meanwhile, but for any in the
 * session `spared` (-1 for none). Does nothing where orphans cannot be adopted. */
void keel_os_end_descendants(pid_t spared);

/* Whether a signal or a debugger is known to have stopped a process. */
bool keel_os_is_stopped(pid_t process);

/* Finds the path of the program that a process runs, or leaves the text empty. */
void keel_os_find_program(pid_t process, char *path, size_t size);

/* Where only ancestors may inspect a process, also allows it to the other end of a local
 * connection and to its descendants. */
void keel_os_let_peer_trace(int connection);

/* Sets the short name that ps and top show, where there is one. */
void keel_os_name_process(const char *name);

#endif
