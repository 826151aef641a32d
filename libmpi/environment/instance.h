/* The library runs while it has users: each session is one, and so is the world model. */
#ifndef KEEL_ENVIRONMENT_INSTANCE_H
#define KEEL_ENVIRONMENT_INSTANCE_H

#include <stdbool.h>

int instance_join(int thread_level);

/* `synchronised` says that all other ranks have stopped receiving. Both may release the lock. */
void instance_leave(bool synchronised);

bool instance_is_running(void);

/* For a call that needs the library to run, but takes no handle that shows it. */
int check_instance(void);

/* "MPI_THREAD_SINGLE" and so on. Every level is provided, and a level between two is the higher. */
const char *thread_level_name(int level);
int thread_level_for(int required);

/* Negative if there is no level of that name. */
int thread_level_named(const char *name);

#endif
