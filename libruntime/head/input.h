/* Reads mpiexec's stdin, a chunk at a time. */
#ifndef RUNTIME_HEAD_INPUT_H
#define RUNTIME_HEAD_INPUT_H

#include <stddef.h>

/* Calls `deliver` once, when there is input. A size of 0 is the end. */
void request_input(void (*deliver)(const char *data, size_t size));

#endif
