/* Random views, hints and accesses agree with an array of bytes.
 * ranks: 1 2 3 5
 */
#include "kit.h"

#define TILE_LIMIT 600
#define FILE_LIMIT 40000
#define ROUNDS 300

static uint64_t state = 6;
static unsigned char model[FILE_LIMIT];
static int model_size;

/* Each byte of a tile belongs to one rank, or to none. */
static int owners[TILE_LIMIT];
static int tile;
static int displacement;

static int below(int limit)
{
    return random_below(&state, limit);
}

static void deal_tile(void)
{
    int longest = 1 + below(below(2) ? 4 : 70);
    int kinds = size + below(2);
    bool is_regular = below(2);

    tile = is_regular ? longest * kinds : 1 + below(TILE_LIMIT);
    displacement = below(300);
    for (int i = 0, turn = 0; i < tile; turn++) {
        int owner = is_regular ? turn : below(kinds);

        for (int left = is_regular ? longest : 1 + below(longest); left > 0 && i < tile; left--)
            owners[i++] = owner;
    }
}

static void set_view(MPI_File file)
{
    int places[TILE_LIMIT];
    int count = 0;
    MPI_Datatype bytes;
    MPI_Datatype type;

    for (int i = 0; i < tile; i++)
        if (owners[i] == rank)
            places[count++] = i;

    MPI_Type_create_indexed_block(count, 1, places, MPI_BYTE, &bytes);
    MPI_Type_create_resized(bytes, 0, tile, &type);
    MPI_Type_commit(&type);
    MPI_File_set_view(file, displacement, MPI_BYTE, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    MPI_Type_free(&bytes);
}

static void set_hints(MPI_File file)
{
    static const char *const keys[] = {"romio_cb_read", "romio_cb_write", "romio_ds_read",
                                       "romio_ds_write"};
    static const char *const choices[] = {"automatic", "enable", "enable", "disable"};

    for (int i = 0; i < LENGTH_OF(keys); i++)
        set_hint(file, keys[i], choices[below(LENGTH_OF(choices))]);
    set_hint(file, "cb_buffer_size", (const char *[]){"333", "4096", "65536"}[below(3)]);
    set_hint(file, "cb_nodes", (const char *[]){"1", "2", "9"}[below(3)]);
    MPI_File_set_atomicity(file, below(8) == 0);
}

/* Lists where a random part of a rank's view lies in the file. */
static int choose_part(int owner, int *first, int *places)
{
    int count = 0;

    for (int i = displacement; i < FILE_LIMIT; i++)
        if (owners[(i - displacement) % tile] == owner)
            places[count++] = i;

    *first = below(count / 4 + 1);
    count = below(8) ? below(count - *first + 1) : 0;
    memmove(places, places + *first, (size_t)count * sizeof *places);
    return count;
}

static int move(MPI_File file, bool writes, int form, int first, void *buffer, int count,
                MPI_Datatype type)
{
    MPI_Status status;
    MPI_Request request;

    MPI_File_seek(file, first, MPI_SEEK_SET);
    if (form == 0) {
        writes ? MPI_File_write_at(file, first, buffer, count, type, &status)
               : MPI_File_read(file, buffer, count, type, &status);
    } else if (form == 1) {
        writes ? MPI_File_iwrite_all(file, buffer, count, type, &request)
               : MPI_File_iread_at_all(file, first, buffer, count, type, &request);
        MPI_Wait(&request, &status); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    } else if (form == 2) {
        writes ? MPI_File_write_at_all_begin(file, first, buffer, count, type)
               : MPI_File_read_all_begin(file, buffer, count, type);
        writes ? MPI_File_write_at_all_end(file, buffer, &status)
               : MPI_File_read_all_end(file, buffer, &status);
    } else {
        writes ? MPI_File_write_all(file, buffer, count, type, &status)
               : MPI_File_read_at_all(file, first, buffer, count, type, &status);
    }
    return count_of(&status, type);
}

static void access_at_random(MPI_File file, bool writes)
{
    static int places[2][FILE_LIMIT];
    static unsigned char buffer[2 * FILE_LIMIT];
    int form = below(5);
    int step = 1 + below(2);
    MPI_Datatype type;

    MPI_Type_create_resized(MPI_BYTE, 0, step, &type);
    MPI_Type_commit(&type);

    uint64_t seed = 0;
    int first = 0;
    int count = 0;
    for (int owner = 0; owner < size; owner++) {
        uint64_t its_seed = random_next(&state);
        int *its_places = places[owner == rank];
        int its_first;
        int its_count = choose_part(owner, &its_first, its_places);

        for (int i = 0; writes && i < its_count; i++) {
            model[its_places[i]] = pattern_byte(its_seed, (size_t)i * (size_t)step);
            model_size = its_places[i] < model_size ? model_size : its_places[i] + 1;
        }
        if (owner == rank) {
            seed = its_seed;
            first = its_first;
            count = its_count;
        }
    }

    fill_pattern(buffer, sizeof buffer, seed);
    int moved = move(file, writes, form, first, buffer, count, type);
    const int *own = places[true];

    CHECK(moved == count || own[moved] >= model_size);
    CHECK(moved == 0 || own[moved - 1] < model_size);
    for (int i = 0; i < count * step; i++)
        CHECK_EQUAL(buffer[i], i % step == 0 && i / step < moved ? model[own[i / step]]
                                                                 : pattern_byte(seed, (size_t)i));
    MPI_Type_free(&type);
}

static void check_whole(MPI_File file)
{
    static unsigned char contents[FILE_LIMIT];
    MPI_Status status;

    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_read(file, contents, FILE_LIMIT, MPI_BYTE, &status);
    CHECK_EQUAL(count_of(&status, MPI_BYTE), model_size);
    CHECK(memcmp(contents, model, (size_t)model_size) == 0);
}

int main(void)
{
    start_test();
    MPI_File file = open_file(WORLD, "random.data", SCRATCH);

    for (int round = 0; round < ROUNDS; round++) {
        model_size = below(model_size + 1);
        memset(model + model_size, 0, (size_t)(FILE_LIMIT - model_size));
        MPI_File_set_size(file, model_size);

        deal_tile();
        set_view(file);
        set_hints(file);
        access_at_random(file, true);

        /* Setting a view synchronises, and a sync of each round would take too long. */
        deal_tile();
        set_view(file);
        access_at_random(file, false);
        check_whole(file);
    }

    MPI_File_close(&file);
    return MPI_Finalize();
}
