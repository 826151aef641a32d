#include "dynamic/desk.h"

#include "base/clock.h"
#include "engine/blocked.h"
#include "engine/peer.h"
#include "engine/progress.h"
#include "engine/receive.h"
#include "engine/send.h"
#include "error/error.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#define ANSWER_CONTEXT (LETTER_CONTEXT - 1)

/* For the answer to a withdrawal, which takes no call of the user's. */
#define LAST_PATIENCE (2 * SECOND)

struct incoming {
    struct receive receive;
    struct chore reading;
    int process;
    struct letter letter;
};

struct outgoing {
    struct send send;
    char bytes[];
};

struct inquiry {
    struct receive receive;
    int process;
    int64_t deadline;
};

static void discard(struct completion *completion)
{
    free(completion);
}

static void post(int process, struct envelope envelope, const void *bytes, size_t size)
{
    struct outgoing *outgoing = malloc(sizeof *outgoing + size);

    if (!outgoing)
        fatal("out of memory for a message about a port");

    outgoing->send = (struct send){
        .completion.notify = discard,
        .peer = peer_of(process),
        .envelope = envelope,
        .data = data_of_bytes(memcpy(outgoing->bytes, bytes, size), size),
        .urgent = true,
    };
    engine_send(&outgoing->send);
}

void desk_answer(struct asker asker, const struct answer *answer)
{
    post(asker.process, (struct envelope){ANSWER_CONTEXT, 0, asker.serial}, answer, sizeof *answer);
}

void desk_refuse(struct asker asker, int code, const char *reason)
{
    struct answer answer = {.code = code};

    snprintf(answer.text, sizeof answer.text, "%s", reason);
    desk_answer(asker, &answer);
}

static void read_letter(struct chore *reading)
{
    struct incoming *incoming = container_of(reading, struct incoming, reading);
    struct letter *letter = &incoming->letter;
    struct asker asker = {incoming->process, letter->serial};

    letter->service[sizeof letter->service - 1] = '\0';
    letter->port[sizeof letter->port - 1] = '\0';

    /* Without a card there is no way to answer. */
    if (!process_is_foreign(asker.process) || !card_admit(&letter->sender, &asker.process))
        (letter->question <= ASK_TO_WITHDRAW ? port_hear : names_hear)(asker, letter);
    free(incoming);
}

static void on_letter_whole(struct completion *completion)
{
    chore_post(&((struct incoming *)completion)->reading);
}

static void collect_letters(struct chore *unused)
{
    struct envelope pattern = {LETTER_CONTEXT, 0, 0};

    (void)unused;
    for (struct arrival *arrival; (arrival = match_find_arrival(pattern));) {
        struct incoming *incoming = calloc(1, sizeof *incoming);

        if (!incoming)
            fatal("out of memory for a message about a port");

        incoming->receive.completion.notify = on_letter_whole;
        incoming->receive.pattern = pattern;
        incoming->receive.data = data_of_bytes(&incoming->letter, sizeof incoming->letter);
        incoming->reading.run = read_letter;
        incoming->process = arrival->peer->process;

        match_take_arrival(arrival);
        engine_receive_arrival(&incoming->receive, arrival);
    }
}

void desk_open(void)
{
    static struct chore collection = {.run = collect_letters};

    letter_chore = &collection;
}

static bool is_settled(void *argument)
{
    const struct inquiry *inquiry = argument;

    return inquiry->receive.completion.done || process_loss(inquiry->process) ||
           clock_now() > inquiry->deadline;
}

/* While a peer is awaited its helper thread is called, and no sleep lasts much over a second. */
static bool try_letter(struct inquiry *inquiry, const struct letter *letter, int64_t patience)
{
    struct peer *peer = peer_of(inquiry->process);

    inquiry->deadline = clock_now() + patience;

    /* A letter cannot wait for its receive: until it is read, there may be no way back. */
    peer->credit = MAX(peer->credit, 2 * sizeof *letter);
    post(inquiry->process, (struct envelope){LETTER_CONTEXT, 0, 0}, letter, sizeof *letter);

    peer_await(peer, 1);
    engine_wait_for_outside(is_settled, inquiry);
    peer_await(peer, -1);
    return inquiry->receive.completion.done;
}

int desk_ask(int process, struct letter *letter, int64_t patience, int silence,
             struct answer *answer)
{
    static unsigned letters;
    int code = process_is_foreign(process) ? card_of_self(&letter->sender) : MPI_SUCCESS;

    if (code)
        return code;

    letter->serial = (int)(letters++ & INT_MAX);
    struct inquiry inquiry = {
        .receive.pattern = {ANSWER_CONTEXT, 0, letter->serial},
        .receive.data = data_of_bytes(answer, sizeof *answer),
        .process = process,
    };
    engine_receive(&inquiry.receive);

    /* The other end decides whether a connection that is accepted just now still counts. */
    if (!try_letter(&inquiry, letter, patience) && letter->question == ASK_TO_CONNECT) {
        letter->question = ASK_TO_WITHDRAW;
        try_letter(&inquiry, letter, LAST_PATIENCE);
    }
    if (!inquiry.receive.completion.done)
        engine_cancel_receive(&inquiry.receive);
    engine_wait(&inquiry.receive.completion);

    const char *role = silence == MPI_ERR_PORT ? "opened the port" : "keeps the published names";
    if (inquiry.receive.completion.cancelled)
        return fail(silence, "the process that %s does not answer: %s", role,
                    process_loss(process) ? process_loss(process) : "it may have finalized MPI");

    answer->text[sizeof answer->text - 1] = '\0';
    return answer->code ? fail(answer->code, "%s", answer->text) : MPI_SUCCESS;
}
