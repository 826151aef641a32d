/* Tells a host that is cut off from a process that is only stopped or slow.
 *
 * Both ends of a stream send a beat now and then. When the other's are missing, the kernel is asked
 * whether the remote shell's connection is still acknowledged. Beats are counted, not timed, so a
 * process that was itself stopped draws no conclusion from the gap. */
#ifndef RUNTIME_LAUNCH_PULSE_H
#define RUNTIME_LAUNCH_PULSE_H

#include "launch/channel.h"

struct pulse {
    int own_port; /* of the remote shell's connection, or 0 if that is not known */
    int far_port;

    int silent_beats;
    int unanswered_beats;
    int tries_at_deadline;
    bool is_overdue;
};

int beat_milliseconds(int outage_milliseconds);

/* Sends STREAM_PULSE, and gives whether to go on waiting for the other end. Once the job is ending,
 * silence is enough to give up. */
bool beat(struct pulse *pulse, struct channel *channel, bool is_ending);
void send_pulse(const struct pulse *pulse, struct channel *channel);

/* Learns the ports: at the far end from sshd, and at the near end from the far one. */
void find_login_ports(struct pulse *pulse);
bool take_pulse(struct message *message, struct pulse *pulse);

#endif
