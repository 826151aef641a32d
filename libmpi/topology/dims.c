/* MPI_Dims_create: of all factorings, the one whose largest and smallest factors are closest; and
 * of those, the one whose small factors are largest. */
#include "api/checks.h"
#include "procedures.h"

#include <limits.h>
#include <sys/param.h>

/* An int has no more prime factors, and no more divisors, than these. */
#define MOST_FACTORS 31
#define MOST_DIVISORS 1600

struct search {
    int divisors[MOST_DIVISORS]; /* ascending */
    int divisor_count;

    int length;
    int factors[MOST_FACTORS]; /* descending */
    int best[MOST_FACTORS];
    int best_spread;
};

static void list_divisors(struct search *search, int number)
{
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            search->divisors[search->divisor_count++] = divisor;

    for (int i = search->divisor_count - 1; i >= 0; i--)
        if (number / search->divisors[i] != search->divisors[i])
            search->divisors[search->divisor_count++] = number / search->divisors[i];
}

static bool power_reaches(int base, int exponent, int number)
{
    int64_t power = 1;

    while (exponent-- > 0 && power < number)
        power *= base;
    return power >= number;
}

static void consider(struct search *search)
{
    int spread = search->factors[0] - search->factors[search->length - 1];
    int last = search->length - 1;

    while (last > 0 && search->factors[last] == search->best[last])
        last--;
    bool wins_tie = search->factors[last] > search->best[last];

    if (spread < search->best_spread || (spread == search->best_spread && wins_tie)) {
        memcpy(search->best, search->factors, sizeof search->best);
        search->best_spread = spread;
    }
}

/* Whether `count` factors of `rest` could all be near enough to the first to match the best. */
static bool can_compete(const struct search *search, int count, int rest)
{
    int least = search->factors[0] - search->best_spread;

    return least <= 1 || rest == INT_MAX || !power_reaches(least, count, rest + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes MOST_FACTORS deep at most */
static void factor(struct search *search, int chosen, int rest)
{
    int left = search->length - chosen;

    if (left == 0) {
        consider(search);
        return;
    }

    int largest = chosen ? MIN(search->factors[chosen - 1], rest) : rest;
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= largest; i++) {
        int divisor = search->factors[chosen] = search->divisors[i];

        if (rest % divisor != 0 || !power_reaches(divisor, left, rest))
            continue;
        if (!can_compete(search, left - 1, rest / divisor))
            return;
        factor(search, chosen + 1, rest / divisor);
    }
}

/* Divides out the dimensions that are given, and counts the others. */
static int take_given(int *nnodes, int ndims, const int dims[], int *open)
{
    int whole = *nnodes;

    if (whole < 1)
        return fail(MPI_ERR_ARG, "nnodes is %d, but must be positive", whole);

    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 0 || (dims[i] > 0 && *nnodes % dims[i] != 0))
            return fail(MPI_ERR_DIMS, "dims[%d] is %d, which is no factor of what is left of %d", i,
                        dims[i], whole);
        *nnodes /= MAX(dims[i], 1);
        *open += dims[i] == 0;
    }

    if (*open == 0 && *nnodes != 1)
        return fail(MPI_ERR_DIMS, "dims multiply to %d, but nnodes is %d", whole / *nnodes, whole);
    return MPI_SUCCESS;
}

int mpi_dims_create(int nnodes, int ndims, int dims[])
{
    int open = 0;
    int code = check_not_negative(MPI_ERR_DIMS, "ndims", ndims);

    if (!code)
        code = take_given(&nnodes, ndims, dims, &open);
    if (code || open == 0)
        return code;

    struct search search = {.length = MIN(open, MOST_FACTORS), .best_spread = INT_MAX};
    list_divisors(&search, nnodes);
    factor(&search, 0, nnodes);

    for (int i = 0, next = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = next < search.length ? search.best[next++] : 1;
    return MPI_SUCCESS;
}
