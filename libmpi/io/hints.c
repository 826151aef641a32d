/* The hints of files. A value that makes no sense is ignored, as the standard allows. */
#include "info/info.h"
#include "io/file.h"
#include "procedures.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* The usual size stays in a core's cache between being filled and being written. */
#define LEAST_BUFFER_SIZE 64
#define USUAL_BUFFER_SIZE ((size_t)256 << 10)
#define BUFFER_SIZE_LIMIT ((size_t)4 << 20)
#define AGGREGATOR_LIMIT 64

static const char choice_names[][10] = {"automatic", "enable", "disable"};

/* -1 unless the key's value is a natural number. */
static long number_in(const struct info *info, const char *key, int base)
{
    const char *text = info_get(info, key);
    char *end;

    if (!text)
        return -1;

    long number = strtol(text, &end, base);
    return end == text || *end || number < 0 ? -1 : number;
}

static void choose(enum choice *choice, const struct info *info, const char *key)
{
    const char *text = info_get(info, key);

    for (size_t i = 0; text && i < LENGTH_OF(choice_names); i++)
        if (strcmp(text, choice_names[i]) == 0)
            *choice = (enum choice)i;
}

void hints_init(struct hints *hints, int ranks, size_t block_size)
{
    *hints = (struct hints){
        .buffer_size = MIN(MAX(block_size, USUAL_BUFFER_SIZE), BUFFER_SIZE_LIMIT),
        .aggregators = MIN(ranks, AGGREGATOR_LIMIT),
    };
}

void hints_update(struct hints *hints, int ranks, const struct info *info)
{
    const char *buffering = info_get(info, "collective_buffering");
    long buffer_size = number_in(info, "cb_buffer_size", 10);
    long aggregators = number_in(info, "cb_nodes", 10);

    if (buffering && (strcmp(buffering, "true") == 0 || strcmp(buffering, "false") == 0))
        hints->aggregates[false] = hints->aggregates[true] =
            *buffering == 't' ? AUTOMATIC : DISABLE;
    if (buffer_size > 0)
        hints->buffer_size = MIN((size_t)MAX(buffer_size, LEAST_BUFFER_SIZE), BUFFER_SIZE_LIMIT);
    if (aggregators > 0)
        hints->aggregators = (int)MIN(aggregators, MIN(ranks, AGGREGATOR_LIMIT));

    choose(&hints->aggregates[false], info, "romio_cb_read");
    choose(&hints->aggregates[true], info, "romio_cb_write");
    choose(&hints->sieves[false], info, "romio_ds_read");
    choose(&hints->sieves[true], info, "romio_ds_write");
}

int hinted_permissions(const struct info *info)
{
    long permissions = number_in(info, "file_perm", 8);

    return permissions >= 0 && permissions <= 0777 ? (int)permissions : 0666;
}

int mpi_file_set_info(struct file *fh, struct info *info)
{
    hints_update(&fh->hints, fh->comm->size, info);
    return MPI_SUCCESS;
}

int mpi_file_get_info(struct file *fh, struct info **info_used)
{
    const struct hints *hints = &fh->hints;
    bool buffers = hints->aggregates[false] != DISABLE || hints->aggregates[true] != DISABLE;
    char buffer_size[24];
    char aggregators[24];

    snprintf(buffer_size, sizeof buffer_size, "%zu", hints->buffer_size);
    snprintf(aggregators, sizeof aggregators, "%d", hints->aggregators);

    const struct info_pair pairs[] = {
        {"filename", strlen(fh->name) < MPI_MAX_INFO_VAL ? fh->name : NULL},
        {"collective_buffering", buffers ? "true" : "false"},
        {"cb_buffer_size", buffer_size},
        {"cb_nodes", aggregators},
        {"romio_cb_read", choice_names[hints->aggregates[false]]},
        {"romio_cb_write", choice_names[hints->aggregates[true]]},
        {"romio_ds_read", choice_names[hints->sieves[false]]},
        {"romio_ds_write", choice_names[hints->sieves[true]]},
        MEMORY_KINDS,
    };
    return info_new(pairs, LENGTH_OF(pairs), info_used);
}
