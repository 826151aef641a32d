/* What a check uses to reach the plugin, and to say what went wrong and where. */
#ifndef PLUGIN_CHECK_WITNESS_H
#define PLUGIN_CHECK_WITNESS_H

#include "check.h"

/* Runs a check in this process, and ends it. */
_Noreturn void perform(const struct check *check);

/* The plugin's table of operations. */
const void *load_plugin(void);

/* The check that does only that. */
void check_load(void);

/* Each of these ends the check. The first two end it in all ranks. */
__attribute__((format(printf, 1, 2))) _Noreturn void wrong(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void skip(const char *format, ...);
_Noreturn void pass(void);

/* Calls `wrong` unless the condition holds. */
__attribute__((format(printf, 2, 3))) void expect(bool condition, const char *format, ...);

/* Says which rank this is, and whether it has joined a job through Keel's runtime. */
void identify(int rank, bool has_joined);

/* What a crash or a hang is reported with: the check's step, as in "waiting for rank 1", and the
 * plugin's function that is running. `enter` gives what the matching `leave` needs. */
__attribute__((format(printf, 1, 2))) void doing(const char *format, ...);
const char *enter(const char *function);
void leave(const char *outer);

/* Takes back the signals of a crash, for which a plugin's library may have set handlers. */
void watch_signals(void);

/* Zeroed memory, or the end of the check. */
void *allocate(size_t size);

/* Numbers and bytes that look random, but follow from a seed. */
uint64_t scramble(uint64_t seed, uint64_t more);
void fill_bytes(void *bytes, size_t size, uint64_t seed);

/* The place of the first byte that is not as fill_bytes left it, or else `size`. */
size_t first_wrong_byte(const void *bytes, size_t size, uint64_t seed);

#endif
