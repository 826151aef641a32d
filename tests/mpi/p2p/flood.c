/* Fast senders cannot exhaust a receiver that is not asking for their messages, and order is kept.
 * ranks: 3
 * settings: engine.credit=4M
 */
#include "check.h"

enum {
    MESSAGES = 12000,
    WORDS = 4000,
    CREDIT_KB = 32 * 1024
};

static int message[WORDS];

static void receive_late(void)
{
    long before = kilobytes_in("/proc/self/status", "RssAnon:");
    int found;

    /* Each sender has 192 MB to send, and these calls let in all that is offered. */
    for (int i = 0; i < 300000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(is_sanitized() || kilobytes_in("/proc/self/status", "RssAnon:") - before < CREDIT_KB);

    for (int i = 0; i < MESSAGES; i++) {
        for (int source = 1; source < size; source++) {
            MPI_Recv(message, WORDS, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK_EQUAL(message[0], i);
            CHECK_EQUAL(message[WORDS - 1], source);
        }
    }
}

int main(void)
{
    start_test();

    message[WORDS - 1] = rank;
    for (message[0] = 0; rank != 0 && message[0] < MESSAGES; message[0]++)
        MPI_Send(message, WORDS, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (rank == 0)
        receive_late();
    return MPI_Finalize();
}
