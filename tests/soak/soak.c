/* usage: soak SEED SECONDS
 * Runs acts of random episodes. After each, every rank prints its rank, process id and footprint.
 */
#include "soak.h"
#include "footprint.h"

#include <pthread.h>
#include <unistd.h>

#define THREADS 2
#define EPISODES_IN_AN_ACT 25

static void play_episode(struct stage *stage);

/* Some episodes on a part of the ranks, in another order. */
static void play_apart(struct stage *stage)
{
    uint64_t dice = random_next(&stage->dice) + (uint64_t)stage->rank;
    int colour = random_below(&dice, 2);
    struct stage part = {.dice = random_next(&stage->dice) + (uint64_t)colour,
                         .thread = stage->thread};

    MPI_Comm_split(stage->comm, colour, random_below(&dice, 100), &part.comm);
    MPI_Comm_rank(part.comm, &part.rank);
    MPI_Comm_size(part.comm, &part.size);
    for (int count = roll(&part, 4); count > 0; count--)
        play_episode(&part);
    MPI_Comm_free(&part.comm);
}

static int count_deletion(MPI_Comm comm, int key, void *deletions, void *unused)
{
    (void)comm, (void)key, (void)unused;
    ++*(int *)deletions;
    return MPI_SUCCESS;
}

/* One episode on a communicator of a new session, which carries an attribute. */
static void play_in_session(struct stage *stage)
{
    struct stage copy = *stage;
    int deletions = 0;
    char tag[32];
    MPI_Session session;
    MPI_Group group;
    int key;

    if (stage->size < size)
        return;

    snprintf(tag, sizeof tag, "thread %d", stage->thread);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &copy.comm);
    MPI_Comm_rank(copy.comm, &copy.rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count_deletion, &key, NULL);
    MPI_Comm_set_attr(copy.comm, key, &deletions);

    copy.dice = random_next(&stage->dice);
    play_episode(&copy);

    MPI_Comm_free(&copy.comm);
    CHECK_EQUAL(deletions, 1);
    MPI_Comm_free_keyval(&key);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

static void play_episode(struct stage *stage)
{
    static void (*const episodes[])(struct stage * stage) = {
        exchange_messages,   exchange_messages, restart_requests,
        send_partitions,     cancel_requests,   overlap_collectives,
        overlap_collectives, greet_neighbours,  bridge_groups,
        use_window,          use_file,          play_apart,
        play_in_session,
    };

    episodes[roll(stage, LENGTH_OF(episodes))](stage);
}

static void *play_act(void *stage)
{
    for (int count = 0; count < EPISODES_IN_AN_ACT; count++)
        play_episode(stage);
    return NULL;
}

static void print_footprint(void)
{
    struct footprint now = footprint();

    printf("%d %d %ld %ld %ld\n", rank, (int)getpid(), now.heap_bytes / 1024, now.shared_kilobytes,
           now.descriptors);
    fflush(stdout);
}

int main(int count, char **arguments)
{
    struct stage stages[THREADS];

    CHECK(count == 3);
    start_test_with(MPI_THREAD_MULTIPLE);
    double end = MPI_Wtime() + strtod(arguments[2], NULL);

    for (int thread = 0; thread < THREADS; thread++) {
        uint64_t seed = strtoull(arguments[1], NULL, 10) * THREADS + (uint64_t)thread;

        stages[thread] = (struct stage){MPI_COMM_NULL, rank, size, seed, thread};
        MPI_Comm_dup(MPI_COMM_WORLD, &stages[thread].comm);
    }

    /* Every other act has one thread alone, so that the lock's bias comes and goes. */
    for (int act = 0, goes_on = true; goes_on; act++) {
        pthread_t second;

        CHECK(act % 2 || pthread_create(&second, NULL, play_act, &stages[1]) == 0);
        play_act(&stages[0]);
        CHECK(act % 2 || pthread_join(second, NULL) == 0);

        goes_on = MPI_Wtime() < end;
        MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
        print_footprint();
    }

    for (int thread = 0; thread < THREADS; thread++)
        MPI_Comm_free(&stages[thread].comm);
    MPI_Finalize();
}
