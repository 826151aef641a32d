#include "datatype/signature.h"

#include <string.h>
#include <sys/param.h>

void signature_append(struct signature *signature, struct signature_part *parts,
                      const struct signature *part, MPI_Count bytes)
{
    if (signature->part_count == 0 || parts[signature->part_count - 1].signature != part) {
        struct signature_part *added = &parts[signature->part_count++];

        added->signature = part;
        memcpy(added->before, signature->total, sizeof added->before);
    }

    signature->parts = parts;
    for (int measure = 0; measure < MEASURES; measure++)
        signature->total[measure] += bytes / part->total[IN_BYTES] * part->total[measure];
}

static const struct signature_part *part_holding(const struct signature *signature,
                                                 MPI_Count amount, enum measure measure)
{
    size_t low = 0;
    size_t high = signature->part_count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (signature->parts[middle].before[measure] <= amount)
            low = middle;
        else
            high = middle;
    }
    return &signature->parts[low];
}

MPI_Count signature_convert(const struct signature *signature, MPI_Count amount, enum measure from,
                            enum measure to)
{
    MPI_Count result = 0;

    while (signature) {
        MPI_Count copies;

        if (__builtin_mul_overflow(amount / signature->total[from], signature->total[to],
                                   &copies) ||
            __builtin_add_overflow(result, copies, &result))
            return MPI_UNDEFINED;

        amount %= signature->total[from];
        if (amount == 0 || !signature->parts)
            break;

        const struct signature_part *part = part_holding(signature, amount, from);
        if (__builtin_add_overflow(result, part->before[to], &result))
            return MPI_UNDEFINED;

        amount -= part->before[from];
        signature = part->signature;
    }
    return amount == 0 ? result : MPI_UNDEFINED;
}

const struct signature *signature_element_at(const struct signature *signature, MPI_Count offset,
                                             MPI_Count *size)
{
    while (signature->parts) {
        offset %= signature->total[IN_BYTES];

        const struct signature_part *part = part_holding(signature, offset, IN_BYTES);
        const MPI_Count *end =
            part + 1 < signature->parts + signature->part_count ? part[1].before : signature->total;

        *size = MIN(*size, end[IN_BYTES] - offset);
        offset -= part->before[IN_BYTES];
        signature = part->signature;
    }
    return signature;
}
