/* Letters: questions that one process puts to another outside any communicator. The other answers
 * from within progress, so even while it computes. */
#ifndef KEEL_DYNAMIC_DESK_H
#define KEEL_DYNAMIC_DESK_H

#include "engine/foreign.h"
#include "engine/operation.h"

#include <mpi.h>

#define SERVICE_NAME_LIMIT 255

enum question {
    ASK_TO_CONNECT,
    ASK_TO_WITHDRAW, /* the ASK_TO_CONNECT of the same serial number */
    ASK_TO_PUBLISH,
    ASK_TO_UNPUBLISH,
    ASK_TO_LOOK_UP,
    ASK_FOR_CARD,
};

struct letter {
    enum question question;
    int serial;
    uint64_t port_tag;
    struct card sender; /* if it is of another job */
    char service[SERVICE_NAME_LIMIT + 1];
    char port[MPI_MAX_PORT_NAME];
};

struct answer {
    int code;
    uint64_t context;
    char text[MPI_MAX_PORT_NAME]; /* a port's name, or the reason for `code` */
};

/* Whom an answer goes to. */
struct asker {
    int process;
    int serial;
};

/* Call it before the engine starts. */
void desk_open(void);

/* Sends a letter, and waits for its answer. Gives the answer's code, or `silence` if none comes. */
int desk_ask(int process, struct letter *letter, int64_t patience, int silence,
             struct answer *answer);

/* Neither waits. */
void desk_answer(struct asker asker, const struct answer *answer);
void desk_refuse(struct asker asker, int code, const char *reason);

/* Those who answer: port.c and names.c. */
void port_hear(struct asker asker, const struct letter *letter);
void names_hear(struct asker asker, const struct letter *letter);

#endif
