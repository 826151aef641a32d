/* The profile as JSON, within page.html, whose script draws it. */
#include "profile/gather.h"

#include <cJSON.h>

#include <string.h>

#define DATA_MARK "@data@"

/* Whether an allocation has failed, which cJSON otherwise passes over. */
static bool is_broken;

static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;

    cJSON_Delete(item);
    is_broken = true;
    return NULL;
}

static void add_number(cJSON *parent, const char *key, int64_t number)
{
    add(parent, key, cJSON_CreateNumber((double)number));
}

static void add_numbers(cJSON *parent, const char *key, const int64_t *numbers, int count)
{
    cJSON *list = add(parent, key, cJSON_CreateArray());

    for (int index = 0; index < count; index++)
        add_number(list, NULL, numbers[index]);
}

static cJSON *add_usage(cJSON *list, const char *name, const struct usage *usage)
{
    cJSON *row = add(list, NULL, cJSON_CreateObject());

    add(row, "name", cJSON_CreateString(name));
    add_number(row, "calls", usage->calls);
    add_number(row, "time", usage->time);
    add_number(row, "bytes", usage->bytes);
    return row;
}

static void add_calls(cJSON *list, const struct profile *profile)
{
    for (int index = 0; index < profile->call_count; index++) {
        enum call call = profile->calls[index];
        cJSON *row = add_usage(list, call_names[call], &profile->sum.by_call[call]);

        add_number(row, "least", profile->spreads[call].least);
        add_number(row, "most", profile->spreads[call].most);
        add_number(row, "slowest", profile->spreads[call].slowest);
    }
}

static void add_ranks(cJSON *list, const struct profile *profile)
{
    for (int rank = 0; rank < profile->size; rank++) {
        cJSON *row = add(list, NULL, cJSON_CreateObject());

        add(row, "host", cJSON_CreateString(profile->ranks[rank].host));
        add_number(row, "whole", profile->ranks[rank].whole);
        add_number(row, "mpi", profile->ranks[rank].in_mpi);
    }
}

static char *as_json(const struct profile *profile)
{
    cJSON *data = cJSON_CreateObject();

    add(data, "program", cJSON_CreateString(profile->program));
    add_ranks(add(data, "ranks", cJSON_CreateArray()), profile);
    add_calls(add(data, "calls", cJSON_CreateArray()), profile);
    add_numbers(data, "messageSizes", profile->sum.message_sizes, SIZE_CLASSES);
    add_numbers(data, "collectiveSizes", profile->sum.collective_sizes, SIZE_CLASSES);

    cJSON *places = add(data, "places", cJSON_CreateArray());
    for (int name = 0; name < profile->names.count; name++)
        add_usage(places, profile->names.texts[name], &profile->sum.by_name[name]);

    cJSON *map = add(data, "map", cJSON_CreateArray());
    for (int row = 0; row < map_size_for(profile->size); row++)
        add_numbers(map, NULL, profile->map[row], map_size_for(profile->size));

    char *json = is_broken ? NULL : cJSON_PrintUnformatted(data);
    cJSON_Delete(data);
    return json;
}

bool write_page(FILE *file, const struct profile *profile)
{
    const char *mark = strstr(page_template, DATA_MARK);
    char *json = as_json(profile);

    if (!json)
        return false;

    /* Nothing but a '<' can end a script element, and in JSON it stands only within strings. */
    fwrite(page_template, 1, (size_t)(mark - page_template), file);
    for (const char *letter = json; *letter; letter++)
        (void)(*letter == '<' ? fputs("\\u003c", file) : fputc(*letter, file));
    fputs(mark + strlen(DATA_MARK), file);

    cJSON_free(json);
    return true;
}
