/* PSM2 ships no ping-pong of its own, so this is the plainest one. It prints the nanoseconds that a
 * message takes one way.
 * usage: psm_pingpong BYTES ROUNDS */
#include <psm2.h>
#include <psm2_mq.h>

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "psm_pingpong: %s has failed\n", what);
        exit(1);
    }
}

static void take_cpu(int place)
{
    cpu_set_t allowed;
    cpu_set_t own;

    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&own);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && place-- == 0)
            CPU_SET(cpu, &own);
    require(sched_setaffinity(0, sizeof own, &own) == 0, "taking a CPU of its own");
}

static psm2_mq_t connect_over(int socket, const psm2_uuid_t job, psm2_epaddr_t *peer)
{
    int major = PSM2_VERNO_MAJOR;
    int minor = PSM2_VERNO_MINOR;
    psm2_error_t outcome;
    psm2_ep_t endpoint;
    psm2_epid_t id;
    psm2_mq_t queue;

    require(psm2_init(&major, &minor) == PSM2_OK, "psm2_init");
    require(psm2_ep_open(job, NULL, &endpoint, &id) == PSM2_OK, "psm2_ep_open");
    require(psm2_mq_init(endpoint, PSM2_MQ_ORDERMASK_ALL, NULL, 0, &queue) == PSM2_OK,
            "psm2_mq_init");
    require(write(socket, &id, sizeof id) == sizeof id && read(socket, &id, sizeof id) == sizeof id,
            "exchanging addresses");
    require(psm2_ep_connect(endpoint, 1, &id, NULL, &outcome, peer, 0) == PSM2_OK,
            "psm2_ep_connect");
    return queue;
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    psm2_uuid_t job;
    psm2_epaddr_t peer;
    int sockets[2];

    require(argc == 3 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0, "starting");
    uint32_t bytes = (uint32_t)strtoul(argv[1], NULL, 10);
    long rounds = strtol(argv[2], NULL, 10);
    psm2_uuid_generate(job);

    int side = fork() == 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    take_cpu(side);
    psm2_mq_t queue = connect_over(sockets[side], job, &peer);
    char *out = malloc(2 * (size_t)bytes + 1);
    require(out != NULL, "malloc");
    memset(out, 1, 2 * (size_t)bytes);

    double start = 0;
    for (long round = -rounds / 10; round < rounds; round++) {
        psm2_mq_req_t request;

        start = round == 0 ? seconds_now() : start;
        if (side == 0)
            psm2_mq_send(queue, peer, 0, 0, out, bytes);
        psm2_mq_irecv(queue, 0, 0, 0, out + bytes, bytes, NULL, &request);
        require(psm2_mq_wait(&request, NULL) == PSM2_OK, "a receive");
        if (side == 1)
            psm2_mq_send(queue, peer, 0, 0, out, bytes);
    }

    if (side == 0)
        printf("%.1f\n", (seconds_now() - start) * 1e9 / 2 / (double)rounds);

    /* The library may still have an answer to send, and the other side waits for it. */
    for (double end = seconds_now() + 0.05; seconds_now() < end;)
        psm2_mq_ipeek(queue, &(psm2_mq_req_t){0}, NULL);
    free(out);
    wait(NULL);
    return 0;
}
