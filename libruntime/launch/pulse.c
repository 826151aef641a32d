#include "launch/pulse.h"

#include "launch/protocol.h"

#include <keel/os/connection.h>

#include <stdlib.h>

enum {
    BEATS_PER_OUTAGE = 20,
    BEATS_BEFORE_ASKING = 2,
    BEATS_WHILE_ENDING = 5,
    SHORTEST_BEAT_MILLISECONDS = 100,
};

int beat_milliseconds(int outage_milliseconds)
{
    int share = outage_milliseconds / BEATS_PER_OUTAGE;

    return share > SHORTEST_BEAT_MILLISECONDS ? share : SHORTEST_BEAT_MILLISECONDS;
}

void send_pulse(const struct pulse *pulse, struct channel *channel)
{
    size_t begun = begin_message(&channel->sending, STREAM_PULSE);

    put_number(&channel->sending, pulse->own_port);
    put_number(&channel->sending, pulse->far_port);
    send_message(channel, begun);
}

bool take_pulse(struct message *message, struct pulse *pulse)
{
    pulse->far_port = take_number(message, 0, UINT16_MAX);
    pulse->own_port = take_number(message, 0, UINT16_MAX);
    return !message->malformed;
}

/* The variable is "CLIENT PORT SERVER PORT". */
void find_login_ports(struct pulse *pulse)
{
    const char *connection = getenv("SSH_CONNECTION");
    struct texts words = {0};

    split_text(&words, connection ? connection : "", " ");
    if (words.count == 4) {
        pulse->far_port = (uint16_t)strtol(words.items[1], NULL, 10);
        pulse->own_port = (uint16_t)strtol(words.items[3], NULL, 10);
    }
    free_texts(&words);
}

/* TCP tries ever more rarely, so a path that came back in time may not have been tried yet. Only a
 * try that was made after the deadline, and stays unanswered for a beat, proves the loss. */
static bool is_cut_off(struct pulse *pulse)
{
    int tries = pulse->silent_beats >= BEATS_BEFORE_ASKING && pulse->own_port
                    ? keel_os_unanswered_tries(pulse->own_port, pulse->far_port)
                    : 0;
    bool was_overdue = pulse->is_overdue;

    pulse->unanswered_beats = tries > 0 ? pulse->unanswered_beats + 1 : 0;
    if (pulse->unanswered_beats <= BEATS_PER_OUTAGE)
        pulse->tries_at_deadline = tries;

    pulse->is_overdue =
        tries > pulse->tries_at_deadline || pulse->unanswered_beats > 2 * BEATS_PER_OUTAGE;
    return was_overdue && pulse->is_overdue;
}

bool beat(struct pulse *pulse, struct channel *channel, bool is_ending)
{
    pulse->silent_beats = channel->has_heard ? 0 : pulse->silent_beats + 1;
    channel->has_heard = false;

    if (channel->sending.size == 0)
        send_pulse(pulse, channel);
    return !(is_ending && pulse->silent_beats >= BEATS_WHILE_ENDING) && !is_cut_off(pulse);
}
