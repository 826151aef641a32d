#include "dynamic/names.h"

#include "dynamic/desk.h"
#include "dynamic/port.h"
#include "dynamic/port_name.h"
#include "environment/instance.h"
#include "error/error.h"
#include "procedures.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* It begins with its key, so that a name alone finds it. */
struct publication {
    char service[SERVICE_NAME_LIMIT + 1];
    char port[];
};

static void *publications; /* a tree */

static int keeper;
static char keeper_description[MPI_MAX_PORT_NAME];

static int compare(const void *one, const void *other)
{
    return strcmp(one, other);
}

static int refuse(struct answer *answer, int code, const char *service, const char *reason)
{
    snprintf(answer->text, sizeof answer->text, "the service \"%s\" %s", service, reason);
    return code;
}

static int publish(const struct letter *letter, struct answer *answer)
{
    struct publication *publication = malloc(sizeof *publication + strlen(letter->port) + 1);

    if (publication) {
        memcpy(publication->service, letter->service, sizeof publication->service);
        memcpy(publication->port, letter->port, strlen(letter->port) + 1);
        if (tsearch(publication, &publications, compare))
            return MPI_SUCCESS;
    }

    free(publication);
    return refuse(answer, MPI_ERR_NO_MEM, letter->service, "cannot be kept, for lack of memory");
}

static int serve(const struct letter *letter, struct answer *answer)
{
    struct publication **place = tfind(letter->service, &publications, compare);
    struct publication *found = place ? *place : NULL;

    switch (letter->question) {
    case ASK_TO_PUBLISH:
        return found ? refuse(answer, MPI_ERR_SERVICE, letter->service, "is published already")
                     : publish(letter, answer);
    case ASK_TO_UNPUBLISH:
        if (!found || strcmp(found->port, letter->port) != 0)
            return refuse(answer, MPI_ERR_SERVICE, letter->service,
                          "is not published for that port");
        tdelete(found, &publications, compare);
        free(found);
        return MPI_SUCCESS;
    default:
        if (!found)
            return refuse(answer, MPI_ERR_NAME, letter->service, "is not published in this launch");
        snprintf(answer->text, sizeof answer->text, "%s", found->port);
        return MPI_SUCCESS;
    }
}

static int describe_self(struct answer *answer)
{
    struct port_address address = {0};

    if (!card_of_self(&address.card) && !port_name_write(&address, answer->text))
        return MPI_SUCCESS;

    snprintf(answer->text, sizeof answer->text, "other jobs cannot reach rank 0");
    return MPI_ERR_OTHER;
}

void names_hear(struct asker asker, const struct letter *letter)
{
    struct answer answer = {0};

    answer.code =
        letter->question == ASK_FOR_CARD ? describe_self(&answer) : serve(letter, &answer);
    desk_answer(asker, &answer);
}

int names_describe_keeper(char description[MPI_MAX_PORT_NAME])
{
    if (!*keeper_description) {
        struct letter letter = {.question = ASK_FOR_CARD};
        struct answer answer;
        int code = desk_ask(keeper, &letter, port_patience(), MPI_ERR_OTHER, &answer);

        if (code)
            return code;
        memcpy(keeper_description, answer.text, MPI_MAX_PORT_NAME);
    }

    memcpy(description, keeper_description, MPI_MAX_PORT_NAME);
    return MPI_SUCCESS;
}

int names_set_keeper(const char *description)
{
    struct port_address address;
    int code = port_name_read(description, &address);

    if (code)
        return code;

    snprintf(keeper_description, sizeof keeper_description, "%s", description);
    return card_admit(&address.card, &keeper);
}

static int ask_keeper(enum question question, const char *service, const char *port,
                      struct answer *answer)
{
    struct letter letter = {.question = question};
    int class = question == ASK_TO_LOOK_UP ? MPI_ERR_NAME : MPI_ERR_SERVICE;
    int code = check_instance();

    if (code)
        return code;
    if (!memccpy(letter.service, service, '\0', sizeof letter.service))
        return fail(class, "service_name has over %d characters", SERVICE_NAME_LIMIT);
    if (!memccpy(letter.port, port, '\0', sizeof letter.port))
        return fail(MPI_ERR_PORT, "port_name is longer than MPI_MAX_PORT_NAME allows");
    return desk_ask(keeper, &letter, port_patience(), class, answer);
}

int mpi_publish_name(const char *service_name, struct info *info, const char *port_name)
{
    (void)info;
    return ask_keeper(ASK_TO_PUBLISH, service_name, port_name, &(struct answer){0});
}

int mpi_unpublish_name(const char *service_name, struct info *info, const char *port_name)
{
    (void)info;
    return ask_keeper(ASK_TO_UNPUBLISH, service_name, port_name, &(struct answer){0});
}

int mpi_lookup_name(const char *service_name, struct info *info, char *port_name)
{
    struct answer answer;
    int code = ask_keeper(ASK_TO_LOOK_UP, service_name, "", &answer);

    (void)info;
    if (!code)
        memcpy(port_name, answer.text, strlen(answer.text) + 1);
    return code;
}
