/* The board: a team's shared memory.
 *
 * In each call a rank may post one stream of bytes, for any of the others to read. It has a slot of
 * its own for each of the next SLOTS calls. A short stream lies in the slot; a longer one goes in
 * pieces, one for each round, through the rank's ring (ring.h). Each rank also shows how far it has
 * read, and a writer reuses memory only when every rank is past it. Nothing else holds a rank back.
 */
#ifndef KEEL_COLLECTIVE_SHM_BOARD_H
#define KEEL_COLLECTIVE_SHM_BOARD_H

#include <keel/collective.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Steps inline all that they call, but for what is rare or long. */
#define FLATTEN __attribute__((flatten))
#define OUT_OF_LINE __attribute__((noinline))

/* Processors fetch lines in pairs. */
#define APART _Alignas(2 * KEEL_CACHE_LINE)

#define RANK_LIMIT 512
#define SLOTS 128
#define SLOT_BYTES 496
#define PIECE_LIMIT ((size_t)64 << 10)

/* How many rounds of a stream can be unread. */
#define WINDOW 16

/* After calls that only used slots, a rank shows its progress only this often. */
#define QUIET_CALLS 16

/* Ranks count their arrivals in groups of this size, and groups likewise. A power of two, so that a
 * group is a subtree of the combining tree. */
#define RADIX 16

struct slot {
    APART _Atomic uint64_t calls; /* one more than the number of the call; stored last */
    uint64_t size;                /* of the whole stream */
    union {
        char bytes[SLOT_BYTES];
        struct {
            _Atomic uint32_t posted;  /* rounds */
            _Atomic uint32_t reduced; /* rounds whose slice this rank has reduced */
            uint32_t piece;           /* the size of each but the last */
            uint16_t places[WINDOW];  /* by round */
        };
    };
};

/* A rank at this position needs nothing that was posted before it. */
struct position {
    uint64_t call;
    uint32_t round;
};

#define NO_ROUND UINT32_MAX

struct progress {
    APART _Atomic uint64_t call;
    _Atomic uint32_t round;
};

struct arrivals {
    APART atomic_int count;
};

/* The slots are by call and then by rank. Then come each rank's progress, and its spare piece. */
struct board {
    APART atomic_int starved;       /* how many writers may be asleep for want of room */
    APART _Atomic uint64_t release; /* one more than the last call at which all have arrived */
    struct arrivals arrivals[RANK_LIMIT / (RADIX - 1) + 1];
    struct slot slots[];
};

/* What a rank knows of one other, within a call. */
struct source {
    const char *operand;

    /* The part of its stream that this rank reads, and the next round of that, or NO_ROUND. */
    bool is_known;
    uint32_t round;
    size_t begin;
    size_t end;
};

/* A rank's own notes on a board. */
struct seat {
    uint64_t call;          /* the number of the current one */
    struct position oldest; /* no rank is before it */
    struct position spare_free;
    uint8_t lines_written; /* beyond the first, in its latest slot */
    uint8_t lines_read;    /* likewise, in the latest that it found */
    bool is_starved;
    bool must_look_again;
    struct source sources[];
};

/* All that a step works with. */
struct view {
    struct keel_call *call;
    struct board *board;
    struct seat *seat;
    struct slot *slots; /* this call's */
    int rank;
    int size;
};

static inline struct view view_of(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    struct board *board = (struct board *)team->share->common;
    struct seat *seat = team->share->own;

    return (struct view){call,       board,
                         seat,       &board->slots[seat->call % SLOTS * (size_t)team->size],
                         team->rank, team->size};
}

static inline struct progress *progress_of(struct board *board, int ranks)
{
    return (struct progress *)(board->slots + (size_t)SLOTS * (size_t)ranks);
}

static inline size_t board_size(int ranks)
{
    return sizeof(struct board) +
           (size_t)ranks * (SLOTS * sizeof(struct slot) + sizeof(struct progress) + PIECE_LIMIT);
}

static inline struct slot *slot_of(struct view view, int rank)
{
    return &view.slots[rank];
}

/* How many lines of a slot beyond the first a stream uses. */
static inline uint8_t further_lines(size_t size)
{
    return size > SLOT_BYTES
               ? 0
               : (uint8_t)((offsetof(struct slot, bytes) + size - 1) / KEEL_CACHE_LINE);
}

static inline bool is_before(struct position one, struct position other)
{
    return one.call < other.call || (one.call == other.call && one.round < other.round);
}

static inline size_t least(size_t one, size_t other)
{
    return one < other ? one : other;
}

/* The earliest position of any rank. */
struct position board_survey(struct board *board, int ranks);

/* Stands for every other rank, as the reader of a stream. */
#define EVERYBODY (-1)

static inline void wake(struct view view, int reader)
{
    const struct keel_node *node = view.call->host->node;
    const int *local_ranks = view.call->team->share->local_ranks;

    if (reader != EVERYBODY || view.size == 2) {
        keel_wake(node, local_ranks[reader != EVERYBODY ? reader : 1 - view.rank]);
        return;
    }

    for (int rank = 0; rank < view.size; rank++)
        if (rank != view.rank)
            keel_wake(node, local_ranks[rank]);
}

/* Shows that this rank needs no round of this call before the given one. */
OUT_OF_LINE void board_show_round(struct keel_call *call, uint32_t round);

/* Shows that this rank is at the start of its current call. */
OUT_OF_LINE void board_show_call(struct keel_call *call);

/* Fetches, for writing, the room for another short piece if the last one was short. */
void ring_warm(void);

/* Ends a call. It is quiet if no rank can have used its ring. */
static inline enum keel_progress finish(struct view view, bool is_quiet)
{
    uint64_t next = ++view.seat->call;
    const char *slot =
        (char *)&view.board->slots[next % SLOTS * (size_t)view.size + (size_t)view.rank];

    /* Winning the next slot's lines takes as long as all the work until it is written. */
    for (int line = view.seat->lines_written; line >= 0; line--)
        __builtin_prefetch(slot + (size_t)line * KEEL_CACHE_LINE, 1);
    if (!is_quiet)
        ring_warm();

    if (next % QUIET_CALLS == 0 || !is_quiet || unlikely(view.seat->is_starved))
        board_show_call(view.call);
    return KEEL_OVER;
}

/* Ends a call in which a rank posted the wrong amount. */
__attribute__((cold)) OUT_OF_LINE enum keel_progress
finish_mismatched(struct keel_call *call, int rank, size_t given, size_t expected);

/* Ends a step that cannot finish its call. */
static inline enum keel_progress interrupt(struct view view, bool has_moved)
{
    bool look_again = has_moved || view.seat->must_look_again;

    view.seat->must_look_again = false;
    return look_again ? KEEL_ADVANCED : KEEL_STUCK;
}

/* Polls for as long as the call allows, until a word holds the value. The given number of further
 * lines are kept coming too, so that they cross together with the word's. */
static inline bool await_value(const struct keel_call *call, _Atomic uint64_t *word, uint64_t value,
                               int lines)
{
    for (unsigned polls = call->patience;; polls--) {
        for (int line = lines; unlikely(line > 0); line--)
            __builtin_prefetch((char *)word + (size_t)line * KEEL_CACHE_LINE);

        if (atomic_load_explicit(word, memory_order_acquire) == value)
            return true;
        if (unlikely(polls == 0))
            return false;
        keel_spin_pause();
    }
}

#endif
