/* What the MPI test programs share. A program passes if it exits with 0 and prints no error. */
#ifndef KEEL_TESTS_CHECK_H
#define KEEL_TESTS_CHECK_H

#include <mpi.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)

/* The call must fail with this class, and a message that holds this text. */
#define CHECK_FAILS(call, class, text) check_fails(call, class, text, __FILE__, __LINE__)

/* In MPI_COMM_WORLD, after start_test. */
static int rank;
static int size;

static inline void check_that(bool holds, const char *what, const char *file, int line)
{
    if (holds)
        return;

    fprintf(stderr, "%s:%d: rank %d: not true: %s\n", file, line, rank, what);
    _Exit(1);
}

static inline void check_equal(long long actual, long long expected, const char *what,
                               const char *file, int line)
{
    if (actual == expected)
        return;

    fprintf(stderr, "%s:%d: rank %d: %s is %lld, not %lld\n", file, line, rank, what, actual,
            expected);
    _Exit(1);
}

static inline void check_fails(int code, int expected, const char *text, const char *file, int line)
{
    char message[MPI_MAX_ERROR_STRING];
    int length;
    int actual;

    MPI_Error_class(code, &actual);
    check_equal(actual, expected, "the error class", file, line);

    MPI_Error_string(code, message, &length);
    if (!strstr(message, text)) {
        fprintf(stderr, "%s:%d: rank %d: no \"%s\" in \"%s\"\n", file, line, rank, text, message);
        _Exit(1);
    }
}

static inline void start_test_with(int thread_level)
{
    int provided;

    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_EQUAL(provided, thread_level);
}

static inline void start_test(void)
{
    start_test_with(MPI_THREAD_SINGLE);
}

static inline void return_errors(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

/* Zeroed memory, or the end of the test. */
static inline void *allocate(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);

    CHECK(memory != NULL);
    return memory;
}

/* SplitMix64: a seeded stream that is the same on every rank and machine. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15U;

    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

static inline int random_below(uint64_t *state, int limit)
{
    return (int)(random_next(state) % (uint64_t)limit);
}

/* Bytes that depend on the seed and on their position, so that a misplaced piece shows. */
static inline unsigned char pattern_byte(uint64_t seed, size_t position)
{
    return (unsigned char)((seed * 2654435761U + position) * 0x9e3779b97f4a7c15U >> 56);
}

static inline void fill_pattern(void *buffer, size_t bytes, uint64_t seed)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)buffer)[i] = pattern_byte(seed, i);
}

static inline bool has_pattern(const void *buffer, size_t bytes, uint64_t seed)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const unsigned char *)buffer)[i] != pattern_byte(seed, i))
            return false;
    return true;
}

/* A sanitizer's allocator holds on to memory, so figures of memory say nothing under one. */
static inline bool is_sanitized(void)
{
    extern void __sanitizer_print_stack_trace(void) __attribute__((weak)); /* NOLINT */

    return __sanitizer_print_stack_trace;
}

/* A figure in kB from a file such as /proc/self/status. */
static inline long kilobytes_in(const char *path, const char *field)
{
    FILE *file = fopen(path, "r");
    char line[256];
    long value = -1;

    CHECK(file != NULL);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0)
            value = strtol(line + strlen(field), NULL, 10);
    fclose(file);

    CHECK(value >= 0);
    return value;
}

#endif
