/* Episodes of one-sided communication and of files. */
#include "soak.h"

enum synchronisation {
    FENCE,
    LOCK,
    LOCK_ALL,
    POST_AND_START,
    SYNCHRONISATIONS
};

static void begin_epoch(enum synchronisation how, int target, MPI_Group all, MPI_Win win)
{
    if (how == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    } else if (how == LOCK) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
    } else if (how == LOCK_ALL) {
        MPI_Win_lock_all(0, win);
    } else {
        MPI_Win_post(all, 0, win);
        MPI_Win_start(all, 0, win);
    }
}

static void end_epoch(enum synchronisation how, int target, MPI_Comm comm, MPI_Win win)
{
    if (how == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    } else if (how == LOCK) {
        MPI_Win_unlock(target, win);
    } else if (how == LOCK_ALL) {
        MPI_Win_unlock_all(win);
    } else {
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    }
    MPI_Barrier(comm);
}

/* A window holds a counter, and then a block for each rank. All put into one target, add to its
 * counter, and then get another rank's block. */
void use_window(struct stage *stage)
{
    int count = roll_count(stage, 16);
    int target = roll(stage, stage->size);
    int neighbour = (stage->rank + 1) % stage->size;
    MPI_Aint bytes = (1 + (MPI_Aint)stage->size * count) * (MPI_Aint)sizeof(int);
    int *own = roll(stage, 2) ? allocate((size_t)bytes) : NULL;
    struct cargo out = new_cargo(random_next(&stage->dice), count);
    struct cargo in = new_cargo(random_next(&stage->dice), count);
    int *base = own;
    int counter = -1;
    MPI_Group all;
    MPI_Win win;

    if (own)
        MPI_Win_create(own, bytes, sizeof(int), MPI_INFO_NULL, stage->comm, &win);
    else
        MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, stage->comm, &base, &win);
    MPI_Win_get_group(win, &all);
    *base = 0;
    fill_cargo(&out, count, stage->rank);
    MPI_Barrier(stage->comm);

    enum synchronisation how = roll(stage, SYNCHRONISATIONS);
    begin_epoch(how, target, all, win);
    MPI_Put(out.memory, out.type_count, out.type, target, 1 + stage->rank * count, count, MPI_INT,
            win);
    MPI_Accumulate(&(int){3}, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, win);
    end_epoch(how, target, stage->comm, win);

    how = roll(stage, SYNCHRONISATIONS);
    begin_epoch(how, target, all, win);
    MPI_Get(in.memory, in.type_count, in.type, target, 1 + neighbour * count, count, MPI_INT, win);
    MPI_Fetch_and_op(NULL, &counter, MPI_INT, target, 0, MPI_NO_OP, win);
    end_epoch(how, target, stage->comm, win);

    check_cargo(&in, count, neighbour);
    CHECK_EQUAL(counter, 3 * stage->size);
    MPI_Group_free(&all);
    MPI_Win_free(&win);
    free_cargo(&out);
    free_cargo(&in);
    free(own);
}

static void view_as(int owner, int block, const struct stage *stage, MPI_File file)
{
    MPI_Aint bytes = block * (MPI_Aint)sizeof(int);
    MPI_Datatype run;
    MPI_Datatype stripe;

    MPI_Type_contiguous(block, MPI_INT, &run);
    MPI_Type_create_resized(run, 0, stage->size * bytes, &stripe);
    MPI_Type_commit(&stripe);
    MPI_File_set_view(file, owner * bytes, MPI_INT, stripe, "native", MPI_INFO_NULL);
    MPI_Type_free(&stripe);
    MPI_Type_free(&run);
}

/* The ranks write interleaved stripes, and each reads another's. */
void use_file(struct stage *stage)
{
    int count = roll_count(stage, 15);
    int block = 1 + roll_count(stage, 10);
    int neighbour = (stage->rank + 1) % stage->size;
    struct cargo out = new_cargo(random_next(&stage->dice), count);
    struct cargo in = new_cargo(random_next(&stage->dice), count);
    int first_member;
    char name[64];
    MPI_File file;

    MPI_Comm_rank(MPI_COMM_WORLD, &first_member);
    MPI_Bcast(&first_member, 1, MPI_INT, 0, stage->comm);
    snprintf(name, sizeof name, "soak-%d-%d-%d", stage->thread, first_member, roll(stage, 1 << 30));
    CHECK(MPI_File_open(stage->comm, name,
                        MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                        &file) == MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);

    fill_cargo(&out, block, stage->rank);
    view_as(stage->rank, block, stage, file);
    (roll(stage, 2) ? MPI_File_write_all : MPI_File_write)(file, out.memory, out.type_count,
                                                           out.type, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(stage->comm);
    MPI_File_sync(file);

    view_as(neighbour, block, stage, file);
    (roll(stage, 2) ? MPI_File_read_all : MPI_File_read)(file, in.memory, in.type_count, in.type,
                                                         MPI_STATUS_IGNORE);
    check_cargo(&in, block, neighbour);
    MPI_File_close(&file);
    free_cargo(&out);
    free_cargo(&in);
}
