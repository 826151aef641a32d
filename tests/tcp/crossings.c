/* Prints how many messages cross between hosts in each of some collectives. All of them carry one
 * word, so the bytes that tcp has sent tell their number. */
#include "gauge.h"

static MPI_T_pvar_handle sent;

static void report(const char *collective)
{
    long long messages = reading(sent) / (long long)sizeof(int64_t);

    MPI_Allreduce(MPI_IN_PLACE, &messages, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s %lld\n", collective, messages);
    MPI_T_pvar_reset(session, sent);
}

int main(void)
{
    int64_t word = 1;
    int64_t sum = 0;

    start_test();
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    MPI_T_pvar_session_create(&session);
    sent = gauge("transport.tcp.bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);

    /* The first collective also sets the plugins up. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_T_pvar_start(session, sent);

    MPI_Allreduce(&word, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size);
    report("allreduce");

    word = rank;
    MPI_Bcast(&word, 1, MPI_INT64_T, 1, MPI_COMM_WORLD);
    CHECK_EQUAL(word, 1);
    report("bcast");

    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    return MPI_Finalize();
}
