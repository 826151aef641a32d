/* Seeded random group operations against plain lists of world ranks.
 * ranks: 1 9
 */
#include "check.h"

enum {
    MOST = 16,
    ROUNDS = 2000,
    POOL = 6
};

struct model {
    MPI_Group group;
    int count;
    int members[MOST];
};

static struct model pool[POOL];
static MPI_Group world;
static uint64_t state = 7;

static int position_in(const struct model *model, int member)
{
    for (int i = 0; i < model->count; i++)
        if (model->members[i] == member)
            return i;
    return MPI_UNDEFINED;
}

static void add_if(struct model *to, const struct model *from, bool wanted,
                   const struct model *other)
{
    for (int i = 0; i < from->count; i++)
        if ((position_in(other, from->members[i]) != MPI_UNDEFINED) == wanted)
            to->members[to->count++] = from->members[i];
}

static struct model combine(const struct model *one, const struct model *other)
{
    struct model result = {0};
    int choice = random_below(&state, 3);

    add_if(&result, one, choice < 2, choice == 0 ? one : other);
    if (choice == 0)
        add_if(&result, other, false, one);
    (choice == 0   ? MPI_Group_union
     : choice == 1 ? MPI_Group_intersection
                   : MPI_Group_difference)(one->group, other->group, &result.group);
    return result;
}

/* Picks a strided range of a group that is not empty, by its ends or as a shuffled list. */
static struct model pick(const struct model *from)
{
    int range[1][3] = {{random_below(&state, from->count), random_below(&state, from->count),
                        1 + random_below(&state, 3)}};
    bool as_list = random_below(&state, 2);
    struct model picked = {0};
    struct model rest = {0};
    int ranks[MOST];

    range[0][2] *= range[0][1] < range[0][0] ? -1 : 1;
    for (; picked.count <= (range[0][1] - range[0][0]) / range[0][2]; picked.count++) {
        int place = as_list ? random_below(&state, picked.count + 1) : picked.count;

        memmove(ranks + place + 1, ranks + place, (size_t)(picked.count - place) * sizeof(int));
        ranks[place] = range[0][0] + picked.count * range[0][2];
    }
    for (int i = 0; i < picked.count; i++)
        picked.members[i] = from->members[ranks[i]];
    add_if(&rest, from, false, &picked);

    bool excludes = random_below(&state, 2);
    struct model result = excludes ? rest : picked;
    if (as_list)
        (excludes ? MPI_Group_excl : MPI_Group_incl)(from->group, picked.count, ranks,
                                                     &result.group);
    else
        (excludes ? MPI_Group_range_excl : MPI_Group_range_incl)(from->group, 1, range,
                                                                 &result.group);
    return result;
}

static void check_against(const struct model *model, const struct model *other)
{
    struct model shared = {0};
    int value;

    MPI_Group_size(model->group, &value);
    CHECK_EQUAL(value, model->count);
    CHECK_EQUAL(model->group == MPI_GROUP_EMPTY, model->count == 0);
    MPI_Group_rank(model->group, &value);
    CHECK_EQUAL(value, position_in(model, rank));

    for (int member = 0; member < size; member++) {
        MPI_Group_translate_ranks(world, 1, &member, model->group, &value);
        CHECK_EQUAL(value, position_in(model, member));
    }

    add_if(&shared, model, true, other);
    bool similar = shared.count == model->count && shared.count == other->count;
    bool same =
        similar && !memcmp(model->members, other->members, (size_t)shared.count * sizeof(int));
    MPI_Group_compare(model->group, other->group, &value);
    CHECK_EQUAL(value, same ? MPI_IDENT : similar ? MPI_SIMILAR : MPI_UNEQUAL);
}

static struct model everyone(void)
{
    struct model model = {.count = size};

    MPI_Comm_group(MPI_COMM_WORLD, &model.group);
    for (int i = 0; i < size; i++)
        model.members[i] = i;
    return model;
}

static void wrong_arguments(void)
{
    MPI_Group group;

    CHECK_FAILS(MPI_Group_incl(world, 2, (int[]){0, 0}, &group), MPI_ERR_RANK,
                "ranks[1] names rank 0");
    CHECK_FAILS(MPI_Group_excl(world, 1, (int[]){99}, &group), MPI_ERR_RANK, "names rank 99");
    CHECK_FAILS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 0, 0}}, &group), MPI_ERR_ARG,
                "stride of 0");
    CHECK_FAILS(MPI_Group_size(MPI_GROUP_NULL, &(int){0}), MPI_ERR_GROUP,
                "group is MPI_GROUP_NULL");
}

int main(void)
{
    start_test();
    return_errors();
    world = everyone().group;
    for (int i = 0; i < POOL; i++)
        pool[i] = everyone();

    for (int round = 0; round < ROUNDS; round++) {
        struct model *one = &pool[random_below(&state, POOL)];
        struct model *other = &pool[random_below(&state, POOL)];
        struct model made = one->count == 0           ? everyone()
                            : random_below(&state, 2) ? pick(one)
                                                      : combine(one, other);

        check_against(&made, other);
        MPI_Group_free(&one->group);
        *one = made;
    }
    wrong_arguments();

    for (int i = 0; i < POOL; i++)
        MPI_Group_free(&pool[i].group);
    MPI_Group_free(&world);
    return MPI_Finalize();
}
