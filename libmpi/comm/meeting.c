#include "comm/meeting.h"

#include "engine/foreign.h"
#include "engine/progress.h"
#include "engine/receive.h"
#include "engine/send.h"
#include "error/error.h"

struct meeting meeting_in(const struct comm *comm, int tag)
{
    return (struct meeting){comm->context + TRAFFIC_CREATION, tag};
}

int meeting_named(const char *stringtag, struct meeting *meeting)
{
    if (strnlen(stringtag, MPI_MAX_STRINGTAG_LEN + 1) > MPI_MAX_STRINGTAG_LEN)
        return fail(MPI_ERR_ARG, "stringtag has over %d characters", MPI_MAX_STRINGTAG_LEN);

    *meeting = (struct meeting){context_derive(UINT64_MAX, 0) + TRAFFIC_CREATION, 0};
    for (const char *letter = stringtag; *letter; letter++)
        meeting->context = context_derive(meeting->context, (uint8_t)*letter) + TRAFFIC_CREATION;
    return MPI_SUCCESS;
}

uint64_t context_draw(void)
{
    static uint64_t draws;

    return context_derive(context_derive(engine_job->id, (uint64_t)engine_job->rank), draws++);
}

/* Envelopes name the sender by its job and its rank there, since there are no other ranks yet. */
static struct envelope envelope_from(int process, struct meeting meeting)
{
    struct keel_process name = process_name(process);

    return (struct envelope){context_derive(meeting.context, name.job) + TRAFFIC_CREATION,
                             name.rank, meeting.tag};
}

static void start_telling(struct send *send, struct meeting meeting, int process, const void *bytes,
                          size_t size)
{
    *send = (struct send){
        .peer = peer_of(process),
        .envelope = envelope_from(engine_job->rank, meeting),
        .data = data_of_bytes(bytes, size),
        .urgent = true,
    };
    engine_send(send);
}

static void hear(struct meeting meeting, int process, void *bytes, size_t size)
{
    struct receive receive = {
        .pattern = envelope_from(process, meeting),
        .data = data_of_bytes(bytes, size),
        .urgent = true,
    };

    engine_receive(&receive);
    engine_wait(&receive.completion);
}

void meeting_swap(struct meeting meeting, int process, const void *out, size_t out_size, void *in,
                  size_t in_size)
{
    struct send send;

    start_telling(&send, meeting, process, out, out_size);
    hear(meeting, process, in, in_size);
    engine_wait(&send.completion);
}

static void tell(struct meeting meeting, int process, const void *bytes, size_t size)
{
    struct send send;

    start_telling(&send, meeting, process, bytes, size);
    engine_wait(&send.completion);
}

void meeting_gather(struct meeting meeting, const struct group *group, int root, const void *own,
                    void *all, size_t size)
{
    if (group->rank != root) {
        tell(meeting, group_process(group, root), own, size);
        return;
    }

    memcpy((char *)all + (size_t)root * size, own, size);
    for (int rank = 0; rank < group->size; rank++)
        if (rank != root)
            hear(meeting, group_process(group, rank), (char *)all + (size_t)rank * size, size);
}

/* A binomial tree, in ranks counted from the root. */
void meeting_broadcast(struct meeting meeting, const struct group *group, int root, void *bytes,
                       size_t size)
{
    int64_t ranks = group->size;
    int64_t place = (group->rank - root + ranks) % ranks;
    int64_t span = 1;

    while (span < ranks && !(place & span))
        span *= 2;
    if (place > 0)
        hear(meeting, group_process(group, (int)((place - span + root) % ranks)), bytes, size);

    for (span /= 2; span > 0; span /= 2)
        if (place + span < ranks)
            tell(meeting, group_process(group, (int)((place + span + root) % ranks)), bytes, size);
}
