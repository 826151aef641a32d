#include "head/inquiry.h"

#include "common/state_wire.h"
#include "head/roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>

enum {
    ANSWER_MILLISECONDS = 2000
};

struct inquiry {
    int serial;
    int due; /* the ranks of which more is to be heard */
    struct findings findings;
    struct event *timer;
    inquiry_end *end;
    void *context;
    LIST_ENTRY(inquiry) link;
};

static struct tree *tree;
static LIST_HEAD(, inquiry) inquiries;

void open_inquiries(struct tree *job_tree)
{
    tree = job_tree;
}

static void conclude(struct inquiry *inquiry)
{
    LIST_REMOVE(inquiry, link);
    inquiry->end(&inquiry->findings, inquiry->context);

    for (int rank = 0; rank < inquiry->findings.size; rank++)
        free(inquiry->findings.ranks[rank].state);
    free(inquiry->findings.ranks);
    event_free(inquiry->timer);
    free(inquiry);
}

static void on_time_up(int descriptor, short what, void *inquiry)
{
    (void)descriptor;
    (void)what;
    conclude(inquiry);
}

void inquire(struct keel_question question, inquiry_end *end, void *context)
{
    static int serial;
    struct inquiry *inquiry = need(malloc(sizeof *inquiry));
    struct buffer messages = {0};

    serial = serial % INT32_MAX + 1;
    question.ended = roster.ended;
    *inquiry = (struct inquiry){
        .serial = serial,
        .due = roster.size,
        .findings = {roster.size, need(calloc((size_t)roster.size, sizeof(struct testimony))),
                     question},
        .timer = new_timer(on_time_up, inquiry),
        .end = end,
        .context = context,
    };
    LIST_INSERT_HEAD(&inquiries, inquiry, link);
    start_timer(inquiry->timer, ANSWER_MILLISECONDS);

    size_t begun = begin_message(&messages, STREAM_QUESTION);
    put_number(&messages, serial);
    put_question(&messages, &question, roster.size);
    end_message(&messages, begun);
    broadcast(tree, &messages);
}

/* NULL if the answer comes too late. */
static struct inquiry *take_inquiry(struct message *message)
{
    int serial = take_number(message, 0, INT32_MAX);
    struct inquiry *inquiry;

    LIST_FOREACH (inquiry, &inquiries, link)
        if (inquiry->serial == serial)
            break;
    return inquiry;
}

bool take_standing(struct message *message)
{
    int rank = take_rank(message);
    struct inquiry *inquiry = take_inquiry(message);
    int standing = take_number(message, STANDING_ASKED, STANDING_ENDED);
    const char *last_call = take_text(message, KEEL_CALL_SIZE - 1);

    if (message->malformed || !inquiry)
        return !message->malformed;

    struct testimony *testimony = &inquiry->findings.ranks[rank];
    testimony->standing = (enum standing)standing;
    snprintf(testimony->last_call, sizeof testimony->last_call, "%s", last_call);

    if (standing != STANDING_ASKED && --inquiry->due == 0)
        conclude(inquiry);
    return true;
}

bool take_answer(struct message *message)
{
    struct keel_state state;
    int rank = take_rank(message);
    struct inquiry *inquiry = take_inquiry(message);

    take_state(message, &state, roster.size);
    if (message->malformed || !inquiry || inquiry->findings.ranks[rank].state)
        return !message->malformed;

    inquiry->findings.ranks[rank].state = need(malloc(sizeof state));
    *inquiry->findings.ranks[rank].state = state;

    if (--inquiry->due == 0)
        conclude(inquiry);
    return true;
}
