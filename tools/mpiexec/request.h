/* What the command line asks for. Its texts last as long as the process. */
#ifndef MPIEXEC_REQUEST_H
#define MPIEXEC_REQUEST_H

#include "head/head.h"

struct variables {
    enum {
        INHERIT_UNSAID,
        INHERIT_ALL,
        INHERIT_NONE
    } inherit;
    struct texts changes; /* NAME=VALUE, or NAME for the value that mpiexec has */
};

/* One program with its own options, between colons. */
struct section {
    int rank_count; /* 0 if not given */
    struct variables variables;
    const char *folder;
    const char *search_path;
    struct texts command;
};

struct request {
    struct section *sections; /* options go to the last one */
    int section_count;
    struct section shared; /* what holds for each section that does not say otherwise */
    const char *application_file;

    struct host *hosts;
    int host_count;
    int ranks_per_host;
    bool counts_by_objects; /* ppr: the number of ranks follows from the topology */
    bool shows_map;

    struct texts overrides; /* of settings */
    struct launch launch;
};

/* Says "mpiexec: TEXT" and exits. Nothing has been started yet. */
__attribute__((format(printf, 1, 2))) _Noreturn void refuse(const char *format, ...);

/* parse.c */
void parse_command_line(struct request *request, char **words);

/* layout.c: turns the request into `launch`. */
void lay_out_job(struct request *request);

/* environment.c */
void build_environment(struct texts *environment, const struct variables *shared,
                       const struct variables *own);

/* hosts.c */
void add_host_list(struct request *request, const char *list);
void add_host_file(struct request *request, const char *path);
void add_this_host(struct request *request);

/* placement.c */
void parse_map_by(struct request *request, const char *text);
void parse_bind_to(struct request *request, const char *text);
void parse_rank_by(const char *text);
void parse_cpu_set(struct request *request, const char *text);

/* mca.c */
void apply_mca(struct request *request, const char *key, const char *value);
void override_setting(struct request *request, const char *name, const char *value);

#endif
