/* The one table of options, with every spelling. */
#ifndef MPIEXEC_OPTIONS_H
#define MPIEXEC_OPTIONS_H

#include "request.h"

/* An option as it was given. */
struct use {
    struct request *request;
    struct section *section;
    const char *name;
    const char *values[2];
};

struct option {
    const char *spellings; /* separated by spaces; one dash and two are alike */
    const char *values;    /* their names, likewise. "NAME VALUE" may be given as NAME=VALUE.
                            * "[FILE.ENDING]" may be left out, so it must follow a = or end so */
    void (*apply)(const struct use *use);
    const char *help;
};

/* Refuses a name, given without its dashes, that is not in the table. */
const struct option *find_option(const char *name, const char *as_given);

#endif
