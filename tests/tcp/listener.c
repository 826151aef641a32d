/* Rank 0 prints its job's number and secret. It then answers each line of input with the number of
 * messages that have reached it. */
#include "gauge.h"

#include <keel/runtime/job.h>

#include <inttypes.h>
#include <poll.h>

static void answer(void)
{
    const struct keel_job *job = keel_job_join(&(struct keel_error){0});
    MPI_T_pvar_handle arrived = gauge("engine.unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);

    printf("%" PRIu64 " ", job->id);
    for (size_t index = 0; index < sizeof job->secret; index++)
        printf("%02x", job->secret[index]);
    printf("\n");

    for (;;) {
        fflush(stdout);
        while (poll(&(struct pollfd){0, POLLIN, 0}, 1, 1) == 0)
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
        if (getchar() == EOF)
            return;
        printf("%lld\n", reading(arrived));
    }
}

int main(void)
{
    start_test();
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    MPI_T_pvar_session_create(&session);

    if (rank == 0)
        answer();

    /* Until now, the other ranks only wait. */
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);

    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    return MPI_Finalize();
}
