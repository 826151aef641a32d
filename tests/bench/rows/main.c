/* The benchmark, in plain MPI. Each argument is a row, NAME:SIZE; for each, rank 0 prints the row,
 * its nanoseconds per operation and the cores' distance. A row whose data is wrong ends the job.
 *
 * A first argument of "multiple" asks for MPI_THREAD_MULTIPLE. A collective's name after "i" is its
 * nonblocking form, and a one-sided row's after "own-" uses the program's own memory. A row
 * of bytes after "skewed-" has buffers at odd addresses.
 * Point-to-point and one-sided rows pair each even rank with the next.
 *
 * BENCH_ROWS names a pipe of further rows, in records of RECORD_BYTES: a copy for each rank. */
#include "bench.h"

#define BATCH_SECONDS 0.004
#define BATCHES 5
#define RECORD_BYTES 64

int rank;
int size;
int partner;
char *program;

void require(bool condition, const struct run *run, const char *fault)
{
    if (condition)
        return;

    fprintf(stderr, "bench: %s: rank %d: %s\n", run->label, rank, fault);
    MPI_Abort(WORLD, 1);
    exit(1);
}

void *allocate(const struct run *run, size_t count, size_t width)
{
    void *memory = calloc(count + 1, width);

    require(memory, run, "out of memory");
    return memory;
}

void nothing(struct run *run)
{
    run->operations = 1;
}

void one_block(struct run *run)
{
    run->count = run->n / (int)sizeof(double);
    run->span = (size_t)run->n;
    run->operations = 1;
}

double element(int owner, int i)
{
    return owner * 1024 + 1 + i % 1021;
}

static char byte_of(int owner, size_t i)
{
    return (char)(1 + (i + (size_t)owner * 101) % 251 % 127);
}

static void fill(const struct row *row, const struct run *run)
{
    if (row->expect)
        for (size_t i = 0; i < run->span / sizeof(double); i++)
            ((double *)run->out)[i] = element(rank, (int)i);
    else
        for (size_t i = 0; i < run->span; i++)
            run->out[i] = byte_of(rank, i);
}

static void check_collective(const struct row *row, const struct run *run)
{
    for (size_t i = 0; i < run->span / sizeof(double); i++) {
        double value;

        if (row->expect(run, (int)i, &value))
            require(((double *)run->in)[i] == value, run, "an element is wrong");
    }
}

/* Every rank that receives at all is odd, in the rows that go one way. */
static void check_messages(const struct run *run)
{
    size_t written = 0;
    int type_size;

    for (size_t i = 0; i < run->span; i++) {
        written += run->in[i] != 0;
        require(run->in[i] == 0 || run->in[i] == byte_of(partner, i), run, "a byte is wrong");
    }

    MPI_Type_size(run->type, &type_size);
    require(written == (size_t)run->copies * (size_t)run->count * (size_t)type_size ||
                (written == 0 && rank % 2 == 0 && run->copies > 1),
            run, "bytes are missing");
}

static void check(const struct row *row, struct run *run)
{
    fill(row, run);
    memset(run->in, 0, run->span);
    MPI_Barrier(WORLD);
    row->kernel(run);
    if (row->expect)
        check_collective(row, run);
    else if (run->span > 0)
        check_messages(run);
}

/* The slowest rank's time. */
static double time_batch(const struct row *row, struct run *run, long calls)
{
    MPI_Barrier(WORLD);

    double start = MPI_Wtime();
    for (long i = 0; i < calls; i++, run->turn++)
        row->kernel(run);
    double seconds = MPI_Wtime() - start;

    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return seconds;
}

struct batch {
    double value;
    double distance;
};

static int compare(const void *left, const void *right)
{
    const struct batch *a = left;
    const struct batch *b = right;

    return (a->value > b->value) - (a->value < b->value);
}

/* The search for a batch's length is the warm-up too. A very slow row gets a single batch. */
static struct batch median_batch(const struct row *row, struct run *run)
{
    struct batch batches[BATCHES];
    long calls = 2;

    time_batch(row, run, 1);
    while ((batches[0].value = time_batch(row, run, calls)) < BATCH_SECONDS)
        calls *= 2;

    int count = batches[0].value > 25 * BATCH_SECONDS ? 1 : BATCHES;
    for (int i = 0; i < count; i++) {
        if (count > 1)
            batches[i].value = time_batch(row, run, calls);
        batches[i].value *= 1e9 / (double)calls / run->operations;
        batches[i].distance = measure_distance();
    }
    qsort(batches, (size_t)count, sizeof batches[0], compare);
    return batches[count / 2];
}

static char *new_buffer(const struct run *run)
{
    char *buffer = NULL;

    if (run->from_mpi)
        MPI_Alloc_mem((MPI_Aint)run->span + 1, MPI_INFO_NULL, &buffer);
    else
        buffer = allocate(run, run->span + 3 * run->skew, 1);
    return buffer;
}

static void open_window(struct run *run)
{
    MPI_Aint span = (MPI_Aint)run->span;
    MPI_Group world;

    if (run->window == OWN_WINDOW) {
        MPI_Win_create(run->in, span, 1, MPI_INFO_NULL, WORLD, &run->win);
    } else {
        free(run->in);
        MPI_Win_allocate(span, 1, MPI_INFO_NULL, WORLD, &run->in, &run->win);
    }

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &partner, &run->partner_group);
    MPI_Group_free(&world);
}

static void close_window(struct run *run)
{
    MPI_Group_free(&run->partner_group);
    MPI_Win_free(&run->win);
    if (run->window == ALLOCATED_WINDOW)
        run->in = NULL;
}

static void clean_up(struct run *run)
{
    if (run->window)
        close_window(run);
    close_bench_file();
    for (int i = 0; i < run->persistent_count; i++)
        MPI_Request_free(&run->requests[i]);
    if (run->type != MPI_BYTE)
        MPI_Type_free(&run->type);

    if (run->from_mpi) {
        MPI_Free_mem(run->out);
        MPI_Free_mem(run->in);
    } else {
        free(run->out - run->skew);
        free(run->skew ? run->in - 3 * run->skew : run->in);
    }
    free(run->requests);
    free(run->counts);
    free(run->displacements);
}

static const struct row *row_named(const char *name, size_t length)
{
    static const struct row *const tables[] = {
        message_rows, communicator_rows, collective_rows, window_rows,
        file_rows,    hoard_rows,        floor_rows,      NULL};

    for (const struct row *const *table = tables; *table; table++)
        for (const struct row *row = *table; row->name; row++)
            if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
                return row;
    return NULL;
}

/* The mean proportional set size of a rank, in kB. */
static double memory_in_use(const struct run *run)
{
    double kilobytes = 0;
    char line[128];

    MPI_Barrier(WORLD);
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    require(file, run, "cannot read smaps_rollup");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Pss:", 4) == 0)
            kilobytes = strtod(line + 4, NULL);
    fclose(file);

    MPI_Allreduce(MPI_IN_PLACE, &kilobytes, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return kilobytes / size;
}

/* The row "memory" is an all-to-all, after whose buffers are freed the memory is measured. */
static void run_row(const char *label)
{
    size_t length = strcspn(label, ":");
    bool is_memory = strncmp(label, "memory:", 7) == 0;
    const struct row *row = is_memory ? row_named("alltoall", 8) : row_named(label, length);
    struct run run = {.label = label, .type = MPI_BYTE, .nonblocking = !row && label[0] == 'i'};

    if (run.nonblocking)
        row = row_named(label + 1, length - 1);
    if (strncmp(label, "own-", 4) == 0) {
        run.window = OWN_WINDOW;
        row = row_named(label + 4, length - 4);
    }
    if (strncmp(label, "skewed-", 7) == 0) {
        run.skew = 7;
        row = row_named(label + 7, length - 7);
    }
    require(row && label[length], &run, "there is no such row");

    run.n = (int)strtol(label + length + 1, NULL, 10);
    row->prepare(&run);
    run.out = new_buffer(&run) + run.skew;
    run.in = new_buffer(&run) + 3 * run.skew;
    if (run.window)
        open_window(&run);
    fill(row, &run);

    struct batch result = is_memory ? (struct batch){0} : median_batch(row, &run);
    check(row, &run);
    clean_up(&run);
    if (is_memory)
        result.value = memory_in_use(&run);

    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("%s %.1f %.0f\n", label, result.value, result.distance);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    bool multiple = argc > 1 && strcmp(argv[1], "multiple") == 0;
    int provided;

    MPI_Init_thread(&argc, &argv, multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    partner = rank ^ 1;

    MPI_Comm parent;
    program = argv[0];
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        greet_and_part(parent);
        return MPI_Finalize();
    }

    const char *path = getenv("BENCH_ROWS");
    int requests = path ? open(path, O_RDONLY) : -1;

    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("ranks %d\n", size);
    fflush(stdout);

    for (int i = 1 + multiple; i < argc; i++)
        run_row(argv[i]);
    for (char row[RECORD_BYTES + 1] = ""; requests >= 0 && read(requests, row, RECORD_BYTES) > 0;)
        run_row(row);

    MPI_Finalize();
    return 0;
}
