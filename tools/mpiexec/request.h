/* What the command line asks for. Its texts last as long as the process. */
#ifndef MPIEXEC_REQUEST_H
#define MPIEXEC_REQUEST_H

#include "head/head.h"

#include <uthash.h>

/* A host that the user or the batch system has named. */
struct machine {
    struct host host;
    int most_slots; /* 0 for no limit */
    int capacity;   /* what its cores take; 0 until that is known */
    int load;       /* the ranks dealt to it so far */
    int unnumbered; /* of those, while they are numbered anew */
    int node;       /* -1 if the job does not use it */
    UT_hash_handle hh;
};

/* Hosts to deal ranks to, each once, in the order in which they were first named. */
struct share {
    struct machine *machine;
    int slots;      /* 0 for its capacity */
    bool has_count; /* the slots were written out, or the name repeated */
    UT_hash_handle hh;
};

enum order {
    ORDER_UNSAID,
    ORDER_BY_SLOT, /* one host after the other */
    ORDER_BY_NODE, /* the hosts in turn */
};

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
    struct share *hosts;
    struct variables variables;
    const char *folder;
    const char *search_path;
    int word_count; /* of the command; 0 if a colon ends it */
    struct texts command;
};

struct request {
    struct section *sections; /* options go to the last one */
    int section_count;
    struct section shared; /* what holds for each section that does not say otherwise */
    const char *application_file;

    struct machine *machines;
    int mentions; /* of hosts, counting each in a range and each repeat */
    int ranks_per_host;
    enum order mapping;
    enum order ranking;
    bool forbids_oversubscription;
    bool is_guessing; /* a remote host's capacity was needed before it was known */
    bool shows_map;

    int first_port; /* with the count, Open MPI's form of transport.tcp.ports; 0 if not given */
    int port_count;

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
bool inherits_all(const struct variables *shared, const struct variables *own);
void build_environment(struct texts *environment, const struct variables *shared,
                       const struct variables *own);

/* hosts.c: `place` says in a refusal where the text came from. */
void add_host(struct request *request, struct share **shares, const char *place, const char *name,
              int slots);
void add_host_list(struct request *request, struct share **shares, const char *list);
void add_host_file(struct request *request, struct share **shares, const char *path);

/* nodelist.c: adds the names that a list such as "a,n[01-03,7]" stands for. */
void expand_node_list(struct texts *names, const char *place, const char *list);

/* Cuts off what stands before the next comma outside brackets, and is not empty; or gives NULL. */
char *next_list_item(char **rest);

/* allocation.c: the hosts that a batch system has granted, or NULL. */
struct share *read_allocation(struct request *request);

/* mapping.c: gives each application its number of ranks, and each rank its machine. */
struct machine **map_ranks(struct request *request);
int count_known_slots(const struct share *shares);

/* placement.c */
void parse_map_by(struct request *request, const char *text);
void parse_bind_to(struct request *request, const char *text);
void parse_rank_by(struct request *request, const char *text);
void parse_cpu_set(struct request *request, const char *text);

/* mca.c */
void apply_foreign_variables(struct request *request);
void choose_launcher(struct request *request, const char *name);
void apply_mca(struct request *request, const char *key, const char *value);
void override_setting(struct request *request, const char *name, const char *value);

#endif
