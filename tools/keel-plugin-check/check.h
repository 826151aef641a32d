/* The kit has two sides. The driver never loads the plugin: it runs each check in processes of its
 * own, and judges by how they end. Those processes are this same program, but for collectives. */
#ifndef PLUGIN_CHECK_CHECK_H
#define PLUGIN_CHECK_CHECK_H

#include <keel/core/plugins.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define RANK_LIMIT 256

enum stage {
    ALONE,
    IN_JOB,   /* in every rank of a job that mpiexec starts */
    AS_GUEST, /* likewise, under the user's own launcher; alone if there is none */
};

/* A list of these ends with one that has no name. */
struct check {
    const char *name;
    const char *promise;
    void (*perform)(void);
    enum stage stage;
    bool is_basic; /* if it fails, the later ones would only say the same */

    const char *program; /* an MPI program, in place of `perform` */
    int ranks;           /* if it needs this many */
    const char *nodes;   /* a digit for each rank: the node that it pretends to be on */
};

extern const struct check transport_checks[], collective_checks[], launcher_checks[], kvs_checks[];

/* What the command line asks for. */
extern struct request {
    const struct keel_plugin_info *plugin;
    int ranks;
    int seconds;
    const char *hosts;
    const char *only;
    char **launcher; /* its words, or NULL */
} request;

/* A check that has passed writes this line, since a plugin may exit with 0 too. */
#define PASSED_LINE "keel-plugin-check: passed"

enum {
    STATUS_SKIPPED = 77,
    STATUS_IRRELEVANT = 78, /* the check is for another sort of plugin */
};

/* The driver: runs the checks, reports on stdout, and says whether none failed. */
bool run_checks(const struct check *checks);

/* Where this program is installed. */
const char *own_path(void);

#endif
