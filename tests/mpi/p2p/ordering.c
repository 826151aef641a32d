/* Seeded random traffic, with wildcards and cancels, against a model of MPI's ordering: every
 * message is received once or cancelled, and none overtakes an earlier one that would have matched.
 * ranks: 1 2 5 12
 * settings: engine.credit=2K transport.shm.pool=0
 */
#include "check.h"

enum {
    ROUNDS = 12,
    STEPS = 240,
    TAGS = 4,
    LONGEST = 90000,
    MOST_RANKS = 16
};

/* What a sender tells the receiver of a message afterwards. */
struct fate {
    int tag;
    int length;
    int cancelled;
};

struct sent {
    MPI_Request request;
    int *words; /* its serial among those to the same peer, and then a pattern */
    struct fate *fate;
    bool recalled;
};

struct posted {
    MPI_Request request;
    int *words;
    int source;
    int tag;
};

static MPI_Comm traffic;
static uint64_t state;

static struct sent sends[STEPS];
static struct posted receives[STEPS];
static int send_count;
static int receive_count;

/* By peer. A message that has been received is struck off, as if it were cancelled. */
static struct fate told[MOST_RANKS][STEPS];
static struct fate heard[MOST_RANKS][STEPS];
static int told_count[MOST_RANKS];
static int heard_count[MOST_RANKS];

static void send_one(void)
{
    static const int longest[] = {8, 8, 40, 600, 600, 9000, LONGEST};
    int peer = random_below(&state, size);
    int serial = told_count[peer]++;
    struct sent *sent = &sends[send_count++];
    struct fate *fate = &told[peer][serial];

    fate->tag = random_below(&state, TAGS);
    fate->length = 4 + random_below(&state, longest[random_below(&state, LENGTH_OF(longest))] - 4);
    fate->cancelled = false;

    *sent = (struct sent){.words = allocate((size_t)fate->length), .fate = fate};
    sent->words[0] = serial;
    fill_pattern(sent->words + 1, (size_t)fate->length - 4, (uint64_t)serial);
    (random_below(&state, 5) ? MPI_Isend : MPI_Issend)(sent->words, fate->length, MPI_BYTE, peer,
                                                       fate->tag, traffic, &sent->request);
}

static void post(struct posted *posted, int source, int tag)
{
    *posted = (struct posted){.words = malloc(LONGEST), .source = source, .tag = tag};
    MPI_Irecv(posted->words, LONGEST, MPI_BYTE, source, tag, traffic, &posted->request);
}

static void take_a_step(void)
{
    int choice = random_below(&state, 20);
    int flag;

    if (choice < 9) {
        send_one();
    } else if (choice < 16) {
        int source = random_below(&state, 3) ? random_below(&state, size) : MPI_ANY_SOURCE;

        post(&receives[receive_count++], source,
             random_below(&state, 4) ? random_below(&state, TAGS) : MPI_ANY_TAG);
    } else if (choice == 16 && send_count > 0) {
        struct sent *sent = &sends[random_below(&state, send_count)];

        sent->recalled = true;
        MPI_Cancel(&sent->request);
    } else if (choice == 17 && receive_count > 0) {
        MPI_Cancel(&receives[random_below(&state, receive_count)].request);
    } else {
        MPI_Iprobe(MPI_ANY_SOURCE, random_below(&state, TAGS), traffic, &flag, MPI_STATUS_IGNORE);
    }
}

static void exchange_fates(void)
{
    MPI_Status status;

    for (int i = 0; i < send_count; i++) {
        if (sends[i].recalled) {
            MPI_Wait(&sends[i].request, &status);
            MPI_Test_cancelled(&status, &sends[i].fate->cancelled);
        }
    }

    for (int shift = 0; shift < size; shift++) {
        int to = (rank + shift) % size;
        int from = (rank + size - shift) % size;

        MPI_Sendrecv(told[to], 3 * told_count[to], MPI_INT, to, 0, heard[from], 3 * STEPS, MPI_INT,
                     from, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &heard_count[from]);
        heard_count[from] /= 3;
    }
}

/* The serial of the source's oldest message that is left and has such a tag, or -1. */
static int oldest_left(int source, int tag)
{
    for (int serial = 0; serial < heard_count[source]; serial++) {
        const struct fate *fate = &heard[source][serial];

        if (!fate->cancelled && (tag == MPI_ANY_TAG || tag == fate->tag))
            return serial;
    }
    return -1;
}

/* Receives are judged in the order in which they were posted. */
static void judge(struct posted *posted)
{
    MPI_Status status;
    int cancelled;
    int length;

    MPI_Wait(&posted->request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    if (!cancelled) {
        CHECK(posted->source == MPI_ANY_SOURCE || posted->source == status.MPI_SOURCE);
        CHECK_EQUAL(posted->words[0], oldest_left(status.MPI_SOURCE, posted->tag));

        struct fate *fate = &heard[status.MPI_SOURCE][posted->words[0]];
        MPI_Get_count(&status, MPI_BYTE, &length);
        CHECK_EQUAL(length, fate->length);
        CHECK_EQUAL(status.MPI_TAG, fate->tag);
        CHECK(has_pattern(posted->words + 1, (size_t)length - 4, (uint64_t)posted->words[0]));
        fate->cancelled = true;
    }
    free(posted->words);
}

static void play_round(void)
{
    int left_over;

    send_count = receive_count = 0;
    memset(told_count, 0, sizeof told_count);
    for (int step = 0; step < STEPS; step++)
        take_a_step();
    exchange_fates();

    for (int i = 0; i < receive_count; i++)
        MPI_Cancel(&receives[i].request);
    for (int i = 0; i < receive_count; i++)
        judge(&receives[i]);

    for (int source = 0; source < size; source++) {
        while (oldest_left(source, MPI_ANY_TAG) >= 0) {
            post(&receives[0], source, MPI_ANY_TAG);
            judge(&receives[0]);
        }
    }

    for (int i = 0; i < send_count; i++) {
        MPI_Wait(&sends[i].request, MPI_STATUS_IGNORE);
        free(sends[i].words);
    }
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, traffic, &left_over, MPI_STATUS_IGNORE);
    CHECK(!left_over);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    start_test();
    CHECK(size <= MOST_RANKS);
    state = 2025 + (uint64_t)rank;
    MPI_Comm_dup(MPI_COMM_WORLD, &traffic);

    for (int round = 0; round < ROUNDS; round++)
        play_round();

    MPI_Comm_free(&traffic);
    return MPI_Finalize();
}
