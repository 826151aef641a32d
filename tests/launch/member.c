/* Uses the runtime without MPI: checks the store and the arena against the other ranks, and prints
 * what it was told of the job. */
#undef NDEBUG
#include <keel/runtime/job.h>

#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    KEYS = 40,
    AREAS = 20,
    LIVE_BLOCKS = 40,
    ROUNDS = 2000
};

static const struct keel_job *job;
static struct keel_error error;

static void fence(void)
{
    if (!keel_job_fence(&error))
        keel_job_abort(1, error.text);
}

static size_t look_up(int rank, const char *key, void *value)
{
    enum keel_result result;
    size_t size;

    while ((result = keel_job_lookup(rank, key, value, &size, &error)) == KEEL_RETRY) {
        poll(&(struct pollfd){.fd = keel_job_descriptor(), .events = POLLIN}, 1, -1);
        keel_job_progress();
    }
    assert(result == KEEL_DONE);
    return size;
}

static bool is_all(const char *bytes, size_t size, int value)
{
    return size == 0 || (bytes[0] == (char)value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static size_t size_of(int rank, int key)
{
    return key == 0 ? KEEL_VALUE_LIMIT : (size_t)(rank + 1) * key * 37 % KEEL_VALUE_LIMIT;
}

static void check_store(void)
{
    char value[KEEL_VALUE_LIMIT + 1];
    char name[16];

    for (int key = 0; key < KEYS; key++) {
        snprintf(name, sizeof name, "key%d", key);
        memset(value, job->rank + key, sizeof value);
        assert(keel_job_publish(name, value, size_of(job->rank, key), &error));
    }
    assert(!keel_job_publish("long", value, sizeof value, &error));
    assert(!keel_job_publish("", value, 1, &error));
    fence();

    for (int rank = 0; rank < job->size; rank++) {
        for (int key = 0; key < KEYS; key++) {
            snprintf(name, sizeof name, "key%d", key);
            assert(look_up(rank, name, value) == size_of(rank, key));
            assert(is_all(value, size_of(rank, key), rank + key));
        }
        assert(look_up(rank, "later", value) == 0);
    }

    fence();
    assert(keel_job_publish("later", "x", 1, &error));
    fence();
    assert(look_up((job->rank + 1) % job->size, "later", value) == 1);
}

/* Each rank fills its blocks with its own number, so an overlap shows. */
static void check_blocks(const struct keel_arena *arena)
{
    uint64_t offsets[LIVE_BLOCKS] = {0};
    size_t sizes[LIVE_BLOCKS];
    unsigned seed = (unsigned)job->rank;

    for (int round = 0; round < ROUNDS; round++) {
        int slot = rand_r(&seed) % LIVE_BLOCKS;

        if (offsets[slot]) {
            assert(is_all(keel_arena_at(arena, offsets[slot]), sizes[slot], job->rank + 1));
            arena->release(offsets[slot], sizes[slot]);
        }
        sizes[slot] = (size_t)rand_r(&seed) >> (13 + rand_r(&seed) % 16);
        offsets[slot] = arena->allocate(sizes[slot]);

        assert(offsets[slot] && offsets[slot] % (sizes[slot] >= 4096 ? 4096 : 128) == 0);
        assert(is_all(keel_arena_at(arena, offsets[slot]), sizes[slot], 0));
        memset(keel_arena_at(arena, offsets[slot]), job->rank + 1, sizes[slot]);
    }
    assert(arena->allocate(SIZE_MAX) == 0 && arena->allocate((size_t)1 << 40) == 0);
}

static _Atomic int *counter(const struct keel_arena *arena, int index)
{
    char name[16];

    snprintf(name, sizeof name, "area%d", index);
    uint64_t offset = arena->area(name, 100000);

    assert(offset && offset % 4096 == 0 && arena->area(name, 8) == 0);
    return keel_arena_at(arena, offset);
}

static int next_on_node(void)
{
    int rank = (job->rank + 1) % job->size;

    while (keel_job_node_of(rank) != keel_job_node_of(job->rank))
        rank = (rank + 1) % job->size;
    return rank;
}

static void check_areas_and_segments(const struct keel_arena *arena)
{
    size_t size = 1 << 20;
    uint64_t segment = arena->create_segment(size);
    int neighbour = next_on_node();
    uint64_t theirs[KEEL_VALUE_LIMIT / sizeof(uint64_t)];

    for (int index = 0; index < AREAS; index++)
        ++*counter(arena, index);
    memset(arena->map_segment(segment, size), job->rank + 1, size);
    assert(keel_job_publish("segment", &segment, sizeof segment, &error));
    fence();

    for (int index = 0; index < AREAS; index++)
        assert(*counter(arena, index) == arena->local_size);
    look_up(neighbour, "segment", theirs);
    assert(is_all(arena->map_segment(theirs[0], size), size, neighbour + 1));
    fence();

    arena->destroy_segment(segment, size);
    assert(arena->create_segment(size) > segment && arena->create_segment(SIZE_MAX) == 0);
}

/* Rank 0 then holds the job open until its input ends. */
static void show_secret(void)
{
    for (size_t index = 0; index < sizeof job->secret; index++)
        printf("%02x", job->secret[index]);
    printf("\n");
    fflush(stdout);

    if (job->rank == 0)
        getchar();
    fence();
}

int main(int count, char **words)
{
    static const char *const crowding[] = {"uncrowded", "cores", "quota"};

    job = keel_job_join(&error);
    if (!job)
        keel_job_abort(1, error.text);
    fence();

    if (count > 1 && strcmp(words[1], "check") == 0) {
        check_store();
        check_blocks(job->arena);
        check_areas_and_segments(job->arena);
    }

    if (count > 1 && strcmp(words[1], "secret") == 0)
        show_secret();

    printf("%d %d %d %s\n", job->rank, job->application, job->universe_size,
           crowding[job->crowding]);
    keel_job_set_active(false);
    return 0;
}
