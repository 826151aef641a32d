/* Seeded property tests of the stream's parser, the cutting of lines, and placement. */
#undef NDEBUG
#include "common/placement.h"
#include "daemon/lines.h"
#include "launch/channel.h"
#include "launch/protocol.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MESSAGES = 200,
    SMALL_MACHINE = 6
};

static int arrived;

static bool on_message(void *context, struct message *message)
{
    size_t size;

    (void)context;
    assert(message->type == arrived && take_number(message, -MESSAGES, 0) == -arrived);
    take_bytes(message, MESSAGES, &size);
    assert(size == (size_t)arrived++ && strcmp(take_text(message, 4), "text") == 0);
    assert(!message->malformed && message->size == 0);
    return true;
}

static void on_close(void *context)
{
    (void)context;
}

static void fill_stream(struct buffer *stream)
{
    static const char noise[] = "Welcome!\nkeel-daem" STREAM_MARKER;
    static const char zeros[MESSAGES];

    buffer_add(stream, noise, strlen(noise));
    for (int index = 0; index < MESSAGES; index++) {
        size_t begun = begin_message(stream, index);

        put_number(stream, -index);
        put_bytes(stream, zeros, (size_t)index);
        put_text(stream, "text");
        end_message(stream, begun);
    }
    put_number(stream, 1001);
    put_number(stream, 0);
}

static void check_any_cut_of_a_stream(size_t longest)
{
    struct buffer stream = {0};
    int ends[2];

    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct channel channel = {.input = ends[0],
                              .output = ends[0],
                              .limit = 1000,
                              .marker = STREAM_MARKER,
                              .on_message = on_message,
                              .on_close = on_close};
    open_channel(&channel);

    arrived = 0;
    for (fill_stream(&stream); stream.size > 0; drain_channel(&channel)) {
        size_t size = 1 + (size_t)rand() % (stream.size < longest ? stream.size : longest);

        buffer_drop(&stream, (size_t)write(ends[1], buffer_data(&stream), size));
    }
    assert(arrived == MESSAGES && !channel.is_open && channel.misbehaved);

    free_channel(&channel);
    buffer_free(&stream);
    close(ends[1]);
}

static void check_fields_stay_inside_junk(void)
{
    size_t size = 1 + (size_t)rand() % 24;
    char *junk = malloc(size);

    for (size_t index = 0; index < size; index++)
        junk[index] = (char)(rand() % 3 ? 0 : rand() % 8);

    struct message message = {.rest = junk, .size = size};
    while (!message.malformed)
        assert(strlen(take_text(&message, 5)) <= 5 && message.rest + message.size == junk + size);
    free(junk);
}

static void check_lines(void)
{
    static char text[2 * STDIO_BLOCK];
    struct lines lines = {0};

    memset(text, 'x', sizeof text);
    text[9] = '\n';
    assert(add_to_lines(&lines, text, 5) == 0 && lines.patience == PROMPT_MILLISECONDS);
    assert(add_to_lines(&lines, text, STDIO_BLOCK) == 15 && lines.patience == WAIT_FOR_THE_REST);
    assert(add_to_lines(&lines, text, STDIO_BLOCK + 10) && lines.patience == DOUBT_MILLISECONDS);
    assert(add_to_lines(&lines, text, STDIO_BLOCK + 11) && lines.patience == PROMPT_MILLISECONDS);
    buffer_free(&lines.held);
}

static int pair_of(int cpu)
{
    return cpu & ~1;
}

static bool all_but_first_core(int cpu)
{
    return cpu >= 2;
}

static const struct machine machine = {HUGE_VAL, pair_of, all_but_first_core};

/* Hall's theorem: all can be seated if each group of ranks has as many CPUs as members. */
static bool can_seat(const struct seat *seats, int count)
{
    for (int group = 1; group < 1 << count; group++) {
        int cpus = 0;

        for (int index = 0; index < count; index++)
            cpus |= group >> index & 1 ? seats[index].allowed.bits[0] : 0;
        if (__builtin_popcount(cpus) < __builtin_popcount(group))
            return false;
    }
    return true;
}

static void check_random_masks(void)
{
    struct seat seats[SMALL_MACHINE] = {0};
    int count = 1 + rand() % SMALL_MACHINE;
    int taken = 0;

    for (int index = 0; index < count; index++)
        for (int picks = 1 + rand() % 3; picks > 0; picks--)
            keel_add_cpu(&seats[index].allowed, seats[index].current = rand() % SMALL_MACHINE);

    bool seated = place_ranks(seats, count, &machine) == KEEL_UNCROWDED;
    assert(seated == can_seat(seats, count));

    for (int index = 0; index < count && seated; index++) {
        assert(keel_has_cpu(&seats[index].allowed, seats[index].chosen));
        assert(!(taken >> seats[index].chosen & 1));
        taken |= 1 << seats[index].chosen;
    }
}

static void check_preferences(void)
{
    struct seat seats[4];

    for (int index = 0; index < 4; index++)
        seats[index] = (struct seat){.allowed = {8, {0xff}}, .current = index == 3 ? 4 : 0};

    /* One stays where it is, two get the cores that are free, and one a second thread. */
    assert(place_ranks(seats, 4, &machine) == KEEL_UNCROWDED);
    assert(seats[3].chosen == 4 && seats[0].chosen == 2 && seats[1].chosen == 6);
    assert(seats[2].chosen == 3);
}

int main(void)
{
    srand(1);
    open_loop(false);
    for (size_t longest = 1; longest < 50000; longest *= 3)
        check_any_cut_of_a_stream(longest);

    for (int round = 0; round < 5000; round++) {
        check_fields_stay_inside_junk();
        check_random_masks();
    }
    check_lines();
    check_preferences();
    return 0;
}
