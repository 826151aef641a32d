/* Small things that mpiexec and the daemon both need. Neither can go on without memory, and the
 * other ends the job when one exits, so these exit with a message when an allocation fails. */
#ifndef RUNTIME_LAUNCH_SUPPORT_H
#define RUNTIME_LAUNCH_SUPPORT_H

#include <event2/event.h>

#include <stdbool.h>
#include <sys/resource.h>

_Noreturn void exit_for_lack_of_memory(void);
#define uthash_fatal(message) exit_for_lack_of_memory()

/* Passes on the result of an allocation. */
__attribute__((returns_nonnull)) void *need(void *allocation);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format_text(const char *format, ...);

/* A list of texts that it owns. Zero it to begin. Once it has any, NULL follows the last. */
struct texts {
    char **items;
    int count;
};

void add_text(struct texts *texts, const char *text);
void free_texts(struct texts *texts);

/* Adds the pieces of a text that are not empty. */
void split_text(struct texts *pieces, const char *text, const char *separators);

/* For a list of NAME=VALUE. `name` ends at its first '=', if it has one. */
const char *find_variable(const struct texts *environment, const char *name);
void remove_variable(struct texts *environment, const char *name);
void set_variable(struct texts *environment, const char *assignment);

/* "SIGSEGV", or "signal 40". It lasts until the next call. */
const char *signal_name(int number);

/* Raises the soft limit on descriptors as far as it goes, and gives what it was. */
struct rlimit raise_descriptor_limit(void);

/* Prepares to fork a daemon and adopt its orphans. Signals are blocked until the loop runs. */
void guard_descendants(void);

/* The process's one event loop. Only one `for_any_file` can watch files that are no pipes. */
void open_loop(bool for_any_file);
void run_loop(void);
void stop_loop(void);

/* A persistent event, not yet added; a timer, not yet started; and a handler that is in force. */
struct event *new_watch(int descriptor, short what, event_callback_fn callback, void *context);
struct event *new_timer(event_callback_fn callback, void *context);
void start_timer(struct event *timer, int64_t milliseconds);
void handle_signal(int number, event_callback_fn callback);

#endif
