/* A faulty plugin wraps the sound one that the variable SOUND names. FAULT says what it spoils. */
#ifndef KEEL_TESTS_FAULTY_H
#define KEEL_TESTS_FAULTY_H

#include <keel/plugin.h>

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline bool is(const char *fault)
{
    const char *wanted = getenv("FAULT");

    return wanted && strcmp(wanted, fault) == 0;
}

static inline const void *sound_operations(const struct keel_host *host)
{
    const struct keel_plugin *(*enter)(const struct keel_host *) =
        dlsym(dlopen(getenv("SOUND"), RTLD_NOW), "keel_plugin_v1");

    if (is("exits"))
        _exit(0);
    return enter(host)->operations;
}

static inline void misbehave(void)
{
    if (is("crashes"))
        raise(SIGSEGV);
    while (is("hangs"))
        pause();
}

#endif
