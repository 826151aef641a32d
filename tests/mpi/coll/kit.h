/* The conformance kit: runs one collective of any kind and form, on any communicator, and compares
 * every word of the result, and the gaps around it, with a serial model. */
#ifndef KEEL_TESTS_COLL_KIT_H
#define KEEL_TESTS_COLL_KIT_H

#include "check.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum kind {
    BARRIER,
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    KINDS,
};

enum form {
    PLAIN,
    NONBLOCKING,
    PERSISTENT,
    FORMS
};
enum combiner {
    SUM,
    COMMUTING,
    ORDERED,
    COMBINERS
};

#define MOST_RANKS 260
#define UNTOUCHED (-7.0)

/* A reduction's input repeats after this many words, which keeps the model cheap. */
#define PERIOD 61

/* One rank's buffer. With a spacing of 2, every other word is a gap. */
struct buffer {
    double *words;
    size_t length;
    int spacing;
    MPI_Datatype type;
    int counts[MOST_RANKS];
    int displacements[MOST_RANKS];
    int bytes[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
};

struct trial {
    MPI_Comm comm;
    enum kind kind;
    enum form form;
    enum combiner combiner;
    int count;
    int root; /* on an intercommunicator, in the group whose side is 0 */
    int side;
    bool in_place;
    bool has_gaps;
    uint64_t seed;

    /* Filled by prepare. */
    int rank, size, peers, is_inter;
    int nodes[MOST_RANKS];
    struct buffer send, receive;
    MPI_Op op;
    MPI_Request request;
};

static inline bool is_reduction(const struct trial *trial)
{
    return trial->kind >= REDUCE;
}

static inline bool is_to_root(const struct trial *trial)
{
    return trial->kind == GATHER || trial->kind == GATHERV || trial->kind == REDUCE;
}

static inline bool is_from_root(const struct trial *trial)
{
    return trial->kind == BCAST || trial->kind == SCATTER || trial->kind == SCATTERV;
}

static inline bool is_alltoall(const struct trial *trial)
{
    return trial->kind >= ALLTOALL && trial->kind <= ALLTOALLW;
}

static inline bool is_personal(const struct trial *trial)
{
    return is_alltoall(trial) || trial->kind == SCATTER || trial->kind == SCATTERV;
}

static inline bool is_scattered(const struct trial *trial)
{
    return trial->kind == REDUCE_SCATTER || trial->kind == REDUCE_SCATTER_BLOCK;
}

static inline bool is_irregular(const struct trial *trial)
{
    return trial->kind == GATHERV || trial->kind == SCATTERV || trial->kind == ALLGATHERV ||
           trial->kind == ALLTOALLV || trial->kind == ALLTOALLW;
}

static inline bool is_root(const struct trial *trial)
{
    return trial->side == 0 && trial->rank == trial->root;
}

static inline bool faces_root(const struct trial *trial)
{
    return !trial->is_inter || trial->side == 1;
}

static inline bool sends(const struct trial *trial)
{
    return is_from_root(trial) ? is_root(trial) : !is_to_root(trial) || faces_root(trial);
}

static inline bool receives(const struct trial *trial)
{
    return is_to_root(trial) ? is_root(trial) : !is_from_root(trial) || faces_root(trial);
}

static inline uint64_t mix(uint64_t seed, int one, int other)
{
    uint64_t state = seed * 4099 * 4099 + (uint64_t)one * 4099 + (uint64_t)other;

    return random_next(&state);
}

/* Irregular blocks are empty, tiny, or near the count. An exchange in place must be symmetric. */
static inline int count_between(const struct trial *trial, int from, int to)
{
    if (!is_irregular(trial))
        return trial->count;

    uint64_t choice = !is_personal(trial) ? mix(trial->seed, from, 0)
                      : trial->in_place   ? mix(trial->seed, from + to, from * to)
                                          : mix(trial->seed, from, to);
    int counts[] = {0, 1, trial->count / 3, trial->count, trial->count + 1};

    return counts[choice % LENGTH_OF(counts)];
}

/* Word i of a block that moves is this, plus i. */
static inline double first_word(const struct trial *trial, int side, int from, int to)
{
    return (double)(mix(trial->seed + (uint64_t)side, from, is_personal(trial) ? to : 0) >> 20);
}

/* Of such different sizes that another order of addition gives other bits. */
static inline double operand(const struct trial *trial, int side, int from, int index)
{
    uint64_t bits = mix(trial->seed + (uint64_t)side, from, index);

    return ldexp((double)(int64_t)bits, (int)(bits % 24));
}

/* Neither associative nor commutative, so that it shows the whole shape of the tree. */
static inline double lopsided(double left, double right)
{
    return left / 2 - right;
}

static inline void user_function(void *in, void *inout, int *length, MPI_Datatype *type)
{
    MPI_Aint lower_bound;
    MPI_Aint extent;

    MPI_Type_get_extent(*type, &lower_bound, &extent);
    for (MPI_Aint at = 0; at < *length * extent / 8; at += extent / 8)
        ((double *)inout)[at] = lopsided(((double *)in)[at], ((double *)inout)[at]);
}

static inline double tree_of(const struct trial *trial, const double *operands, int count)
{
    int split = 1;

    if (count == 1)
        return operands[0];
    while (2 * split < count)
        split *= 2;

    double left = tree_of(trial, operands, split);
    double right = tree_of(trial, operands + split, count - split);

    return trial->combiner == SUM ? left + right : lopsided(left, right);
}

struct description {
    char text[200];
};

static inline struct description describe(const struct trial *trial)
{
    static const char *const kinds[] = {
        "Barrier",        "Bcast",
        "Gather",         "Gatherv",
        "Scatter",        "Scatterv",
        "Allgather",      "Allgatherv",
        "Alltoall",       "Alltoallv",
        "Alltoallw",      "Reduce",
        "Allreduce",      "Reduce_scatter_block",
        "Reduce_scatter", "Scan",
        "Exscan",
    };
    static const char *const forms[] = {"blocking", "nonblocking", "persistent"};
    static const char *const combiners[] = {", MPI_SUM", ", a user's operation that commutes",
                                            ", a user's operation that does not commute"};
    struct description description;

    snprintf(description.text, sizeof description.text,
             "rank %d of %d: a %s MPI_%s (%d doubles, root %d%s%s%s)", trial->rank, trial->size,
             forms[trial->form], kinds[trial->kind], trial->count, trial->root,
             is_reduction(trial) ? combiners[trial->combiner] : "",
             trial->in_place ? ", in place" : "", trial->has_gaps ? ", with gaps" : "");
    return description;
}

/* This thread's. keel-plugin-check asks for it with SIGUSR1 when the job hangs. */
static _Thread_local struct description latest_call;

static inline void tell_latest_call(int signal_number)
{
    char line[sizeof latest_call.text + 32];
    char *end = stpcpy(stpcpy(line, latest_call.text), " was the latest call\n");

    if (*latest_call.text)
        (void)!write(STDERR_FILENO, line, (size_t)(end - line));
    if (signal_number != SIGUSR1) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

/* For each world rank, the lowest rank on its host. */
static int host_of[MOST_RANKS];
static bool has_several_hosts;

static inline void start_kit(int thread_level)
{
    static char names[MOST_RANKS][MPI_MAX_PROCESSOR_NAME];

    signal(SIGUSR1, tell_latest_call);
    if (!is_sanitized())
        signal(SIGSEGV, tell_latest_call);

    start_test_with(thread_level);
    MPI_Get_processor_name(names[rank], &(int){0});
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names, sizeof names[0], MPI_CHAR, MPI_COMM_WORLD);
    for (int other = 0; other < size; other++) {
        while (strcmp(names[host_of[other]], names[other]) != 0)
            host_of[other]++;
        has_several_hosts |= host_of[other] > 0;
    }
}

static inline int host_of_peer(const struct trial *trial, int member)
{
    MPI_Group world;
    MPI_Group peers;

    if (!has_several_hosts)
        return 0;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    (trial->is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(trial->comm, &peers);
    MPI_Group_translate_ranks(peers, 1, &member, world, &member);
    MPI_Group_free(&peers);
    MPI_Group_free(&world);
    return host_of[member];
}

/* tests/collective/pretend.c spreads a job over nodes: the variable has a digit for each rank. */
static inline void place_members(struct trial *trial)
{
    const char *nodes = getenv("PRETEND_NODES");
    bool matters = trial->combiner != ORDERED && trial->kind >= REDUCE && trial->kind < SCAN;

    for (int member = 0; member < trial->peers; member++)
        trial->nodes[member] = !matters ? 0 : nodes ? nodes[member] : host_of_peer(trial, member);
}

static inline double reduced(const struct trial *trial, int ranks, int index)
{
    double of_nodes[MOST_RANKS];
    double of_ranks[MOST_RANKS];
    bool is_taken[MOST_RANKS] = {false};
    int nodes = 0;

    for (int first = 0; first < ranks; first++) {
        int count = 0;

        for (int member = first; !is_taken[first] && member < ranks; member++)
            if (trial->nodes[member] == trial->nodes[first]) {
                of_ranks[count++] = operand(trial, trial->side ^ trial->is_inter, member, index);
                is_taken[member] = member > first;
            }
        if (count > 0)
            of_nodes[nodes++] = tree_of(trial, of_ranks, count);
    }
    return nodes > 0 ? tree_of(trial, of_nodes, nodes) : UNTOUCHED;
}

/* Both groups of an intercommunicator must have vectors of one length. */
static inline int scattered_bound(const struct trial *trial, int member)
{
    int each = trial->count * (trial->is_inter ? trial->peers : 1);

    if (trial->kind == REDUCE_SCATTER_BLOCK || member == 0 || member == trial->size)
        return member * each;
    return member * each + (int)(mix(trial->seed, member, 1) % 3) * each / 2;
}

static inline void choose_type(struct buffer *buffer, bool has_gaps)
{
    buffer->spacing = has_gaps ? 2 : 1;
    buffer->type = MPI_DOUBLE;
    if (has_gaps) {
        MPI_Type_create_resized(MPI_DOUBLE, 0, 16, &buffer->type);
        MPI_Type_commit(&buffer->type);
    }
}

/* Irregular blocks lie in reverse order, with room between them. */
static inline void lay_out(struct buffer *buffer, int blocks, bool is_shuffled)
{
    int end = 0;

    for (int turn = 0; turn < blocks; turn++) {
        int index = is_shuffled ? blocks - 1 - turn : turn;

        buffer->displacements[index] = end;
        buffer->bytes[index] = end * buffer->spacing * 8;
        buffer->types[index] = buffer->type;
        end += buffer->counts[index] + is_shuffled;
    }

    buffer->length = (size_t)end * (size_t)buffer->spacing + 1;
    buffer->words = allocate(buffer->length * sizeof(double));
}

static inline double *word_at(const struct buffer *buffer, int block, int index)
{
    return buffer->words + (size_t)(buffer->displacements[block] + index) * (size_t)buffer->spacing;
}

static inline int blocks_sent(const struct trial *trial)
{
    return !sends(trial) ? 0 : is_personal(trial) ? trial->peers : 1;
}

static inline int blocks_received(const struct trial *trial)
{
    return !receives(trial) ? 0 : is_from_root(trial) || is_reduction(trial) ? 1 : trial->peers;
}

static inline int source_of(const struct trial *trial, int block)
{
    return is_from_root(trial) ? trial->root : block;
}

static inline bool is_in_place(const struct trial *trial)
{
    bool is_rooted = is_to_root(trial) || is_from_root(trial);

    return trial->in_place && (!is_rooted || is_root(trial));
}

/* Where the input is, if MPI_IN_PLACE or a broadcast puts it among the output. */
static inline bool input_is_in_output(const struct trial *trial)
{
    return trial->kind == BCAST ? !trial->is_inter : is_in_place(trial) && !is_from_root(trial);
}

static inline void prepare(struct trial *trial)
{
    MPI_Comm_rank(trial->comm, &trial->rank);
    MPI_Comm_size(trial->comm, &trial->size);
    MPI_Comm_test_inter(trial->comm, &trial->is_inter);
    trial->peers = trial->size;
    if (trial->is_inter)
        MPI_Comm_remote_size(trial->comm, &trial->peers);
    trial->in_place &= !trial->is_inter && trial->kind != BCAST;
    place_members(trial);

    /* Only a reduction needs the same type everywhere. */
    uint64_t gaps = is_reduction(trial) ? 3 : mix(trial->seed, trial->rank, 2);

    choose_type(&trial->send, trial->has_gaps && (gaps & 1));
    choose_type(&trial->receive, trial->has_gaps && (gaps & 2));

    for (int peer = 0; peer < trial->peers; peer++) {
        trial->send.counts[peer] = count_between(trial, trial->rank, peer);
        trial->receive.counts[peer] = count_between(trial, source_of(trial, peer), trial->rank);
    }
    if (is_scattered(trial))
        trial->send.counts[0] = trial->receive.counts[0] = scattered_bound(trial, trial->size);

    lay_out(&trial->send, blocks_sent(trial), is_irregular(trial) && is_personal(trial));
    lay_out(&trial->receive, blocks_received(trial), is_irregular(trial) && !is_from_root(trial));

    trial->op = MPI_SUM;
    if (trial->combiner != SUM)
        MPI_Op_create(user_function, trial->combiner == COMMUTING, &trial->op);
}

static inline void fill_block(const struct trial *trial, const struct buffer *buffer, int block,
                              int to)
{
    double first = first_word(trial, trial->side, trial->rank, to);
    double operands[PERIOD];

    for (int i = 0; is_reduction(trial) && i < PERIOD; i++)
        operands[i] = operand(trial, trial->side, trial->rank, i);
    for (int i = 0; i < buffer->counts[block]; i++)
        *word_at(buffer, block, i) = is_reduction(trial) ? operands[i % PERIOD] : first + i;
}

static inline void fill(const struct trial *trial)
{
    for (size_t i = 0; i < trial->receive.length; i++)
        trial->receive.words[i] = UNTOUCHED;

    for (int block = 0; block < blocks_sent(trial); block++) {
        bool is_own = !is_personal(trial) && blocks_received(trial) > 1;

        if (input_is_in_output(trial))
            fill_block(trial, &trial->receive, is_own ? trial->rank : block, block);
        else
            fill_block(trial, &trial->send, block, block);
    }
}

#define CALL(plain, nonblocking, ...)                                                              \
    CHECK_EQUAL(trial->form == PLAIN ? MPI_##plain(__VA_ARGS__)                                    \
                : trial->form == NONBLOCKING                                                       \
                    ? MPI_##nonblocking(__VA_ARGS__, &trial->request)                              \
                    : MPI_##plain##_init(__VA_ARGS__, MPI_INFO_NULL, &trial->request),             \
                MPI_SUCCESS)

static inline void call_reduction(struct trial *trial, const void *from, int root)
{
    double *to = trial->receive.words;
    MPI_Datatype type = trial->send.type;
    MPI_Comm comm = trial->comm;
    int *counts = trial->receive.bytes; /* which a reduction has no other use for */

    for (int member = 0; member < trial->size; member++)
        counts[member] = scattered_bound(trial, member + 1) - scattered_bound(trial, member);

    if (trial->kind == REDUCE)
        CALL(Reduce, Ireduce, from, to, trial->count, type, trial->op, root, comm);
    else if (trial->kind == ALLREDUCE)
        CALL(Allreduce, Iallreduce, from, to, trial->count, type, trial->op, comm);
    else if (trial->kind == REDUCE_SCATTER_BLOCK)
        CALL(Reduce_scatter_block, Ireduce_scatter_block, from, to, counts[0], type, trial->op,
             comm);
    else if (trial->kind == REDUCE_SCATTER)
        CALL(Reduce_scatter, Ireduce_scatter, from, to, counts, type, trial->op, comm);
    else if (trial->kind == SCAN)
        CALL(Scan, Iscan, from, to, trial->count, type, trial->op, comm);
    else
        CALL(Exscan, Iexscan, from, to, trial->count, type, trial->op, comm);
}

/* Makes the call, or for the persistent form its request. */
static inline void call(struct trial *trial)
{
    const struct buffer *out = &trial->send;
    const struct buffer *in = &trial->receive;
    const struct buffer *only = receives(trial) ? in : out;
    const void *from = input_is_in_output(trial) ? MPI_IN_PLACE : out->words;
    void *to = is_in_place(trial) && is_from_root(trial) ? MPI_IN_PLACE : in->words;
    int root = faces_root(trial) ? trial->root : is_root(trial) ? MPI_ROOT : MPI_PROC_NULL;
    int count = trial->count;
    MPI_Comm comm = trial->comm;

    latest_call = describe(trial);
    trial->request = MPI_REQUEST_NULL;
    if (trial->kind == BARRIER)
        CALL(Barrier, Ibarrier, comm);
    else if (trial->kind == BCAST)
        CALL(Bcast, Ibcast, only->words, count, only->type, root, comm);
    else if (trial->kind == GATHER)
        CALL(Gather, Igather, from, count, out->type, to, count, in->type, root, comm);
    else if (trial->kind == GATHERV)
        CALL(Gatherv, Igatherv, from, out->counts[0], out->type, to, in->counts, in->displacements,
             in->type, root, comm);
    else if (trial->kind == SCATTER)
        CALL(Scatter, Iscatter, from, count, out->type, to, count, in->type, root, comm);
    else if (trial->kind == SCATTERV)
        CALL(Scatterv, Iscatterv, from, out->counts, out->displacements, out->type, to,
             in->counts[0], in->type, root, comm);
    else if (trial->kind == ALLGATHER)
        CALL(Allgather, Iallgather, from, count, out->type, to, count, in->type, comm);
    else if (trial->kind == ALLGATHERV)
        CALL(Allgatherv, Iallgatherv, from, out->counts[0], out->type, to, in->counts,
             in->displacements, in->type, comm);
    else if (trial->kind == ALLTOALL)
        CALL(Alltoall, Ialltoall, from, count, out->type, to, count, in->type, comm);
    else if (trial->kind == ALLTOALLV)
        CALL(Alltoallv, Ialltoallv, from, out->counts, out->displacements, out->type, to,
             in->counts, in->displacements, in->type, comm);
    else if (trial->kind == ALLTOALLW)
        CALL(Alltoallw, Ialltoallw, from, out->counts, out->bytes, out->types, to, in->counts,
             in->bytes, in->types, comm);
    else
        call_reduction(trial, from, root);

    /* The collective must keep what it needs of these. */
    if (trial->op != MPI_SUM)
        MPI_Op_free(&trial->op);
    if (out->type != MPI_DOUBLE)
        MPI_Type_free(&trial->send.type);
    if (in->type != MPI_DOUBLE)
        MPI_Type_free(&trial->receive.type);
}

/* Checks a word, and resets it so that in the end all must be untouched. */
static inline void expect_word(const struct trial *trial, double *word, double expected)
{
    if (*word != expected) {
        fprintf(stderr, "%s leaves %a in word %td, not %a\n", describe(trial).text, *word,
                word - trial->receive.words, expected);
        _Exit(1);
    }
    *word = UNTOUCHED;
}

static inline void verify_reduction(const struct trial *trial)
{
    int ranks = trial->kind < SCAN ? trial->peers : trial->rank + (trial->kind == SCAN);
    int first = is_scattered(trial) ? scattered_bound(trial, trial->rank) : 0;
    int end = is_scattered(trial) ? scattered_bound(trial, trial->rank + 1) : trial->count;
    double results[PERIOD];

    for (int i = first; i < end && i < first + PERIOD; i++)
        results[i % PERIOD] = reduced(trial, ranks, i % PERIOD);
    if (ranks == 0)
        end = first;
    for (int i = first; i < end; i++)
        expect_word(trial, word_at(&trial->receive, 0, i - first), results[i % PERIOD]);

    /* What is left of an input in place is unspecified. */
    for (int i = end - first; is_in_place(trial) && i < trial->receive.counts[0]; i++)
        *word_at(&trial->receive, 0, i) = UNTOUCHED;
}

static inline void verify_move(const struct trial *trial)
{
    for (int block = 0; block < blocks_received(trial); block++) {
        int side = trial->side ^ trial->is_inter;
        double first = first_word(trial, side, source_of(trial, block), trial->rank);

        for (int i = 0; i < trial->receive.counts[block]; i++)
            expect_word(trial, word_at(&trial->receive, block, i), first + i);
    }
}

static inline void verify(const struct trial *trial)
{
    if (is_reduction(trial) && receives(trial))
        verify_reduction(trial);
    else if (trial->kind != BARRIER && !(is_in_place(trial) && is_from_root(trial)))
        verify_move(trial);

    for (size_t i = 0; trial->kind != BARRIER && i < trial->receive.length; i++)
        expect_word(trial, &trial->receive.words[i], UNTOUCHED);
}

static inline void dispose(struct trial *trial)
{
    if (trial->form == PERSISTENT)
        MPI_Request_free(&trial->request);
    free(trial->send.words);
    free(trial->receive.words);
}

/* A persistent request runs twice. */
static inline void run_trial(struct trial trial)
{
    prepare(&trial);
    fill(&trial);
    call(&trial);

    for (int run = 0; run <= (trial.form == PERSISTENT); run++) {
        if (run > 0)
            fill(&trial);
        if (trial.form == PERSISTENT)
            MPI_Start(&trial.request);
        MPI_Wait(&trial.request, MPI_STATUS_IGNORE);
        verify(&trial);
    }
    dispose(&trial);
}

/* The rest of a trial, by chance. All ranks draw alike. */
static inline struct trial draw_trial(uint64_t *state, MPI_Comm comm, enum kind kind, int count,
                                      int roots)
{
    struct trial trial = {.comm = comm, .kind = kind, .count = count};
    int forms[] = {PLAIN, PLAIN, PLAIN, NONBLOCKING, NONBLOCKING, PERSISTENT};

    trial.form = forms[random_below(state, LENGTH_OF(forms))];
    trial.combiner = random_below(state, COMBINERS);
    trial.root = random_below(state, roots);
    trial.in_place = random_below(state, 3) == 0;
    trial.has_gaps = random_below(state, 4) == 0;
    trial.seed = random_next(state) >> 32;
    return trial;
}

#endif
