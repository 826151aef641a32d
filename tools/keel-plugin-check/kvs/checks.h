/* The checks of a kvs plugin. The table in checks.c says what each is about. */
#ifndef PLUGIN_CHECK_KVS_CHECKS_H
#define PLUGIN_CHECK_KVS_CHECKS_H

#include "witness.h"

#include <keel/kvs.h>

/* A value that follows from its rank and its number. The first few have the extreme sizes. */
struct sample {
    char key[KEEL_KEY_LIMIT + 1];
    size_t size;
    uint64_t seed;
    char value[KEEL_VALUE_LIMIT];
};

struct sample make_sample(int rank, int number);
void verify_sample(int rank, int number, const void *value, size_t size);

/* store.c */
void check_values(void);
void check_replacing(void);
void check_sharing(void);
void check_serving(void);

/* exchange.c */
void check_stranger(void);
void check_join(void);
void check_fetch(void);
void check_fence(void);

/* tools.c */
void check_tools(void);

#endif
