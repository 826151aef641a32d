/* Programs that deadlock, crash or are merely slow, each in its own way. */
#include "check.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define LARGE (1 << 20)

/* Several times the deadlock.delay that the tests set. */
#define A_WHILE 700000

static char buffer[LARGE];
static char other_buffer[LARGE];

static void receive(int source, int tag, MPI_Comm comm)
{
    MPI_Recv(buffer, LARGE, MPI_BYTE, source, tag, comm, MPI_STATUS_IGNORE);
}

static void send_short(int dest, int tag, MPI_Comm comm)
{
    MPI_Send(other_buffer, 4, MPI_BYTE, dest, tag, comm);
}

static void say_ready(void)
{
    printf("%d %d\n", rank, (int)getpid());
    fflush(stdout);
}

static void cycle(void)
{
    receive((rank + 1) % size, 7, MPI_COMM_WORLD);
}

static void wrong_tag(void)
{
    if (rank == 0) {
        send_short(1, 3, MPI_COMM_WORLD);
        send_short(1, 8, MPI_COMM_WORLD);
    } else {
        receive(0, 3, MPI_COMM_WORLD);
        receive(0, 7, MPI_COMM_WORLD);
    }
}

/* The ranks are numbered backwards there, and the name tries to clear the screen. */
static void wrong_comm(void)
{
    MPI_Comm backwards;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Comm_set_name(backwards, "rows\033[2J%s");
    if (rank == 0)
        send_short(1, 7, MPI_COMM_WORLD);
    else
        MPI_Probe(1, 7, backwards, MPI_STATUS_IGNORE);
}

static void wrong_destination(void)
{
    if (rank == 0)
        send_short(2, 7, MPI_COMM_WORLD);
    else if (rank == 1)
        receive(0, 7, MPI_COMM_WORLD);
}

static void head_to_head(void)
{
    MPI_Send(buffer, LARGE, MPI_BYTE, 1 - rank, 5, MPI_COMM_WORLD);
}

/* The oldest receives are not what the waits are for, and a message has moved them to the index. */
static void requests(void)
{
    MPI_Request pending[4];
    int index;

    for (int tag = 0; tag < 4; tag++)
        MPI_Irecv(buffer, 1, MPI_BYTE, 1 - rank, tag, MPI_COMM_WORLD, &pending[tag]);
    MPI_Sendrecv(other_buffer, 0, MPI_BYTE, 1 - rank, 9, buffer, 0, MPI_BYTE, 1 - rank, 9,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    if (rank == 1)
        MPI_Waitany(2, pending + 2, &index, MPI_STATUS_IGNORE);
    MPI_Waitall(3, pending + 1, MPI_STATUSES_IGNORE);
    MPI_Wait(pending, MPI_STATUS_IGNORE);
}

static void replace(void)
{
    MPI_Sendrecv_replace(buffer, 4, MPI_BYTE, 1 - rank, 1, 1 - rank, 2, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

static void barrier_against_bcast(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else
        MPI_Bcast(buffer, 8, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void roots_differ(void)
{
    MPI_Bcast(buffer, 8, MPI_BYTE, 1 - rank, MPI_COMM_WORLD);
}

static void one_skips(void)
{
    MPI_Request request;
    MPI_Comm copy;

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    if (rank == 2)
        receive(0, 1, copy);
    MPI_Iallreduce(other_buffer, buffer, 2, MPI_INT, MPI_SUM, copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void finalized(void)
{
    if (rank == 1)
        receive(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD);
}

static void barrier_against_finalize(void)
{
    if (rank > 0)
        MPI_Barrier(MPI_COMM_WORLD);
}

/* Only with sessions can a rank end while the others go on. */
static void ended(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info info;

    MPI_Finalize();
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_SINGLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int i = 0; i < 2 && rank > 0; i++)
        MPI_Barrier(comm);

    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    exit(0);
}

static void locks(void)
{
    MPI_Win win;

    MPI_Win_create(buffer, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 0)
        MPI_Win_set_name(win, "halo");

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, win);
}

static void partitioned(void)
{
    MPI_Request request;

    MPI_Precv_init(buffer, 2, 4, MPI_BYTE, 1 - rank, 6, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT: the analyzer knows no persistent requests
}

static void bridge_tags_differ(void)
{
    MPI_Comm bridge;

    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, rank, &bridge);
}

static void own_tags(void)
{
    receive((rank + 1) % size, rank, MPI_COMM_WORLD);
}

static void *receive_in_thread(void *unused)
{
    MPI_Recv(other_buffer, 4, MPI_BYTE, 1 - rank, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void beside(void *(*work)(void *), void (*own_work)(void))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    own_work();
    pthread_join(thread, NULL);
}

static void threads_blocked(void)
{
    beside(receive_in_thread, cycle);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void idle_worker(void)
{
    beside(idle, cycle);
}

static sem_t never_posted;

static void *park(void *unused)
{
    sem_wait(&never_posted);
    return unused;
}

static void *cycle_in_thread(void *unused)
{
    cycle();
    return unused;
}

static void join_a_cycle(void)
{
    beside(cycle_in_thread, say_ready);
}

/* One thread waits for a semaphore, as a library's idle pool does, and one for the third. */
static void threads_parked(void)
{
    beside(park, join_a_cycle);
}

static void end_cycle(void)
{
    send_short((rank + size - 1) % size, 7, MPI_COMM_WORLD);
}

/* The rest are correct. */

static void sleeps(void)
{
    if (rank == 0)
        usleep(A_WHILE);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void computes(void)
{
    for (double start = MPI_Wtime(); rank == 0 && MPI_Wtime() - start < A_WHILE * 1e-6;)
        continue;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *send_late(void *unused)
{
    usleep(A_WHILE);
    end_cycle();
    return unused;
}

static void threads_late(void)
{
    beside(send_late, cycle);
}

static void *send_after_time_limit(void *unused)
{
    struct timespec now;

    timespec_get(&now, TIME_UTC);
    sem_timedwait(&never_posted, &(struct timespec){now.tv_sec + 1, now.tv_nsec});
    end_cycle();
    return unused;
}

static void threads_time_out(void)
{
    beside(send_after_time_limit, cycle);
}

static void slow_sum(void *in, void *out, int *count, MPI_Datatype *type) // NOLINT
{
    static bool has_dawdled;

    (void)type;
    if (!has_dawdled)
        usleep(A_WHILE);
    has_dawdled = true;

    for (int index = 0; index < *count; index++)
        ((int *)out)[index] += ((int *)in)[index];
}

/* Rank 0 is asleep in the collective by the time that its callback runs. */
static void callback(void)
{
    MPI_Op op;
    int sum = 0;

    MPI_Op_create(slow_sum, true, &op);
    if (rank > 0)
        usleep(20000);
    MPI_Reduce(&(int){1}, &sum, 1, MPI_INT, op, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || sum == size);
    MPI_Op_free(&op);
}

static void accepts(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm client;

    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &client);
    receive(0, 1, client);
    MPI_Comm_disconnect(&client);
}

static void connects(void)
{
    MPI_Comm server;
    int count;

    usleep(A_WHILE);
    MPI_Comm_connect(getenv("PORT"), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &server);
    usleep(A_WHILE);

    MPI_Comm_remote_size(server, &count);
    for (int dest = 0; dest < count; dest++)
        send_short(dest, 1, server);
    MPI_Comm_disconnect(&server);
}

/* Rank 0 sends when it gets a line, and then waits for the answer. */
static void on_cue(void)
{
    char line[8];

    MPI_Sendrecv(other_buffer, 0, MPI_BYTE, 1 - rank, 9, buffer, 0, MPI_BYTE, 1 - rank, 9,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    say_ready();
    if (rank == 0) {
        CHECK(fgets(line, sizeof line, stdin) != NULL);
        end_cycle();
    }
    cycle();
    if (rank == 1)
        end_cycle();
}

/* Rank 0 has queues to show, and rank 1 is outside MPI. */
__attribute__((noinline)) static void poses(void)
{
    MPI_Request pending[2];

    if (rank == 1) {
        for (int tag = 20; tag < 23; tag++)
            send_short(0, tag, MPI_COMM_WORLD);
        say_ready();
        pause();
    }

    MPI_Isend(other_buffer, LARGE, MPI_BYTE, 1, 4, MPI_COMM_WORLD, &pending[0]);
    MPI_Irecv(buffer, 1, MPI_BYTE, 1, 5, MPI_COMM_WORLD, &pending[1]);
    say_ready();
    receive(1, 6, MPI_COMM_WORLD);
    MPI_Waitall(2, pending, MPI_STATUSES_IGNORE);
}

static void crashes(void)
{
    int sum;

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 1) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
}

static void uses_a_freed_communicator(void)
{
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_free(&(MPI_Comm){comm});
    MPI_Barrier(comm);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } parts[] = {
        {"cycle", cycle},
        {"wrong-tag", wrong_tag},
        {"wrong-comm", wrong_comm},
        {"wrong-destination", wrong_destination},
        {"head-to-head", head_to_head},
        {"requests", requests},
        {"replace", replace},
        {"barrier-against-bcast", barrier_against_bcast},
        {"roots-differ", roots_differ},
        {"one-skips", one_skips},
        {"finalized", finalized},
        {"barrier-against-finalize", barrier_against_finalize},
        {"ended", ended},
        {"locks", locks},
        {"partitioned", partitioned},
        {"bridge-tags-differ", bridge_tags_differ},
        {"own-tags", own_tags},
        {"threads-blocked", threads_blocked},
        {"threads-parked", threads_parked},
        {"idle-worker", idle_worker},
        {"sleeps", sleeps},
        {"computes", computes},
        {"threads-late", threads_late},
        {"threads-time-out", threads_time_out},
        {"callback", callback},
        {"accepts", accepts},
        {"connects", connects},
        {"on-cue", on_cue},
        {"poses", poses},
        {"crashes", crashes},
        {"freed", uses_a_freed_communicator},
        {"greets", say_ready},
    };
    int part = 0;

    CHECK(count == 2 && sem_init(&never_posted, false, 0) == 0);
    while (strcmp(parts[part].name, arguments[1]) != 0)
        CHECK(++part < LENGTH_OF(parts));

    start_test_with(strstr(arguments[1], "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED);
    parts[part].play();
    MPI_Finalize();
}
