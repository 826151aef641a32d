/* The sleep and wake protocol (keel_wake, engine/bell.c, engine/sleep.c), with store buffers.
 *
 * Senders store a packet and then load `asleep`, with no fence between. The receiver stores
 * `asleep`, fences every core, looks once more, and only then sleeps. A lost wake-up leaves it
 * blocked with packets to take, which Spin reports as an invalid end state.
 *
 * -DNO_FENCE and -DNO_SECOND_LOOK each take one step away, and must then fail. -DSYMMETRIC is the
 * portable side, on which senders fence for themselves. */
#define SENDERS 2
#define PACKETS 2

byte buffered[SENDERS]; /* packets that are still in a sender's store buffer */
byte visible;
byte rings; /* datagrams in the doorbell */
bool asleep;

inline drain_buffer(core)
{
    d_step { visible = visible + buffered[core]; buffered[core] = 0 }
}

/* A store leaves its buffer at any time, and in the end. */
active [SENDERS] proctype memory()
{
end:
    do
    :: d_step { buffered[_pid] > 0 -> buffered[_pid]--; visible++ }
    od
}

active [SENDERS] proctype sender()
{
    byte core = _pid - SENDERS;
    byte sent;
    bool was_asleep;

    for (sent : 1 .. PACKETS) {
        buffered[core]++;
#ifdef SYMMETRIC
        drain_buffer(core);
#endif
        if
        :: asleep ->
            drain_buffer(core); /* an atomic exchange is a fence */
            d_step { was_asleep = asleep; asleep = false }
            if
            :: was_asleep -> rings++
            :: else
            fi
        :: else
        fi
    }
}

active proctype receiver()
{
    byte taken;
    byte other;

    do
    :: taken == SENDERS * PACKETS -> break
    :: taken < visible -> taken++
    :: taken == visible && taken < SENDERS * PACKETS ->
        asleep = true;
#if !defined(NO_FENCE) && !defined(SYMMETRIC)
        for (other : 0 .. SENDERS - 1) {
            drain_buffer(other)
        }
#endif
        if
#ifndef NO_SECOND_LOOK
        :: taken < visible -> asleep = false
        :: else ->
#else
        :: true ->
#endif
            rings > 0;
            asleep = false;
            rings = 0
        fi
    od
}
