/* Operations on memory that this process has mapped. */
#include "rma/access.h"

#include <sched.h>
#include <sys/param.h>

#define BOUNCE_SIZE 4096
#define SPINS_BEFORE_YIELDING 200

COLD static void wait_for_turn(struct control *control)
{
    for (unsigned spins = 0; atomic_load_explicit(&control->is_accumulating, memory_order_relaxed);
         spins++) {
        if (spins < SPINS_BEFORE_YIELDING)
            keel_spin_pause();
        else
            sched_yield();
    }
}

void begin_accumulating(struct control *control)
{
    while (
        unlikely(atomic_exchange_explicit(&control->is_accumulating, true, memory_order_acquire)))
        wait_for_turn(control);
}

void end_accumulating(struct control *control)
{
    atomic_store_explicit(&control->is_accumulating, false, memory_order_release);
}

void apply_effect(const struct effect *effect, char *elements, const char *operand, char *old,
                  size_t size)
{
    if (old)
        keel_copy(old, elements, size);

    if (effect->kind == ACCESS_SWAP) {
        if (memcmp(elements, operand + size, size) == 0)
            keel_copy(elements, operand, size);
    } else if (!effect->reads_only) {
        effect->reduction.combine(elements, elements, operand, size, &effect->reduction);
    }
}

void apply_atomically(struct control *control, const struct effect *effect, char *elements,
                      const char *operand, char *old, size_t size)
{
    begin_accumulating(control);
    apply_effect(effect, elements, operand, old, size);
    end_accumulating(control);
}

/* Part of some data as plain bytes: where it lies, or in `bounce`, which is filled if asked. */
static char *in_one_run(const struct data *data, size_t offset, size_t size, char *bounce,
                        bool fill)
{
    if (data->size == 0)
        return NULL;
    if (!data->type)
        return data->base + offset;

    if (fill)
        data_pack(data, offset, bounce, size);
    return bounce;
}

OUT_OF_LINE static void accumulate_in_pieces(const struct access *access, const struct data *target,
                                             struct control *control)
{
    _Alignas(KEEL_CACHE_LINE) char bounces[3][BOUNCE_SIZE];
    bool has_gaps = target->type || access->operand.type || access->result.type;
    size_t most = has_gaps ? BOUNCE_SIZE : LONGEST_HOLD;

    most -= most % access->effect.reduction.unit;
    for (size_t done = 0; done < target->size; done += most) {
        size_t size = MIN(most, target->size - done);
        const char *operand = in_one_run(&access->operand, done, size, bounces[0], true);
        char *old = in_one_run(&access->result, done, size, bounces[1], false);

        begin_accumulating(control);
        char *elements = in_one_run(target, done, size, bounces[2], true);
        apply_effect(&access->effect, elements, operand, old, size);
        if (target->type && !access->effect.reads_only)
            data_unpack(target, done, elements, size);
        end_accumulating(control);

        if (access->result.type)
            data_unpack(&access->result, done, old, size);
    }
}

static void copy(const struct data *to, const struct data *from, size_t size)
{
    if (likely(!to->type && !from->type))
        keel_copy(to->base, from->base, size);
    else
        data_copy(to, from);
}

void access_locally(const struct access *access, const struct target *target)
{
    char *base = (char *)((uintptr_t)target->base + (uintptr_t)access->target.base);
    struct data place = {base, access->target.size, access->target.type};

    if (access->effect.kind == ACCESS_PUT) {
        copy(&place, &access->operand, place.size);
    } else if (access->effect.kind == ACCESS_GET) {
        copy(&access->result, &place, place.size);
    } else if (place.type || access->operand.type || access->result.type ||
               place.size > LONGEST_HOLD) {
        accumulate_in_pieces(access, &place, target->control);
    } else {
        apply_atomically(target->control, &access->effect, place.base, access->operand.base,
                         access->result.base, place.size);
    }
}
