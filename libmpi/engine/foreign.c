#include "engine/foreign.h"

#include "engine/peer.h"
#include "engine/transports.h"
#include "error/error.h"

#include <stdlib.h>
#include <string.h>

struct foreigner {
    struct index_entry entry;
    struct card card; /* only its name, until one is admitted */
    int process;
    int holders;
    bool has_parted;
    char *loss;
};

static struct index by_name = EMPTY_INDEX(by_name);
static struct foreigner **foreigners;
static int count;
static int capacity;

static struct foreigner *foreigner_of(int process)
{
    return foreigners[process - engine_job->size];
}

static struct envelope key_of(struct keel_process name)
{
    return (struct envelope){name.job, name.rank, 0};
}

static struct foreigner *find(struct keel_process name)
{
    return (struct foreigner *)index_first(&by_name, key_of(name));
}

static bool make_room(void)
{
    int wanted = 2 * capacity + 16;

    if (count < capacity)
        return true;

    struct foreigner **larger = reallocarray(foreigners, (size_t)wanted, sizeof(void *));
    if (larger)
        foreigners = larger;
    if (!larger || !peers_extend(engine_job->size + capacity, engine_job->size + wanted))
        return false;

    capacity = wanted;
    return true;
}

static struct foreigner *find_or_add(struct keel_process name)
{
    struct foreigner *foreigner = find(name);

    if (foreigner || !make_room() || !(foreigner = calloc(1, sizeof *foreigner)))
        return foreigner;

    foreigner->card.job = name.job;
    foreigner->card.rank = name.rank;
    foreigner->process = engine_job->size + count;
    index_append(&by_name, &foreigner->entry, key_of(name));
    return foreigners[count++] = foreigner;
}

bool foreigners_exist(void)
{
    return count > 0;
}

bool foreigners_are_held(void)
{
    for (int index = 0; index < count; index++)
        if (foreigners[index]->holders > 0 && !foreigners[index]->has_parted)
            return true;
    return false;
}

struct keel_process process_name(int process)
{
    if (!process_is_foreign(process))
        return (struct keel_process){engine_job->id, process};

    const struct card *card = &foreigner_of(process)->card;
    return (struct keel_process){card->job, card->rank};
}

int process_named(struct keel_process name)
{
    if (name.job == engine_job->id)
        return name.rank;

    const struct foreigner *foreigner = find_or_add(name);
    if (!foreigner)
        fatal("out of memory for talking to another job");
    return foreigner->process;
}

const struct card *foreign_card(struct keel_process name)
{
    const struct foreigner *foreigner = find(name);

    return foreigner && foreigner->card.address_size ? &foreigner->card : NULL;
}

int card_of_self(struct card *card)
{
    struct keel_error error;

    *card = (struct card){.job = engine_job->id, .rank = engine_job->rank};
    if (!transports_open_door(card, &error))
        return fail(MPI_ERR_OTHER, "other jobs cannot be reached: %s", error.text);
    return MPI_SUCCESS;
}

int card_admit(const struct card *card, int *process)
{
    struct card own;

    if (card->job == engine_job->id && card->rank >= 0 && card->rank < engine_job->size) {
        *process = card->rank;
        return MPI_SUCCESS;
    }

    int code = card_of_self(&own);
    if (code)
        return code;
    if (card->job == own.job || card->transport != own.transport || card->address_size == 0 ||
        card->address_size > sizeof card->address)
        return fail(MPI_ERR_OTHER, "the two jobs have no network transport in common; check "
                                   "KEEL_TRANSPORT in both, and see keel-info");

    struct foreigner *foreigner = find_or_add((struct keel_process){card->job, card->rank});
    if (!foreigner)
        return fail_no_memory();

    foreigner->card = *card;
    *process = foreigner->process;
    return MPI_SUCCESS;
}

void process_hold(int process, int change)
{
    if (process_is_foreign(process))
        foreigner_of(process)->holders += change;
}

const char *process_loss(int process)
{
    if (!process_is_foreign(process))
        return NULL;

    const struct foreigner *foreigner = foreigner_of(process);
    return foreigner->has_parted ? "it has ended" : foreigner->loss;
}

void foreign_part(int process)
{
    foreigner_of(process)->has_parted = true;
}

void foreign_lose(int process, const char *reason)
{
    struct foreigner *foreigner = foreigner_of(process);

    free(foreigner->loss);
    if (foreigner->holders > 0 || !(foreigner->loss = strdup(reason)))
        fatal("lost contact with rank %d of a connected job: %s", foreigner->card.rank, reason);
}
