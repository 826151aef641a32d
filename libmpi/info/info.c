#include "info/info.h"

#include "api/checks.h"
#include "procedures.h"

#include <stdlib.h>

static void destroy(struct object *object)
{
    struct info *info = (struct info *)object;

    for (int i = 0; i < info->count; i++)
        free((char *)info->pairs[i].key);
    free(info->pairs);
    free(info);
}

static struct info environment = {.object = PREDEFINED_OBJECT(&info_class, 305)};

struct object_class info_class = {
    .predefined = (struct object *[]){NULL, &environment.object},
    .predefined_count = 2,
    .null_handle = MPI_INFO_NULL,
    .noun = "info object",
    .null_name = "MPI_INFO_NULL",
    .error = MPI_ERR_INFO,
    .destroy = destroy,
};

/* The key's position, or the count if it is not set. */
static int position_of(const struct info *info, const char *key)
{
    int position = 0;

    while (position < info->count && strcmp(info->pairs[position].key, key) != 0)
        position++;
    return position;
}

const char *info_get(const struct info *info, const char *key)
{
    int position = info ? position_of(info, key) : 0;

    return info && position < info->count ? info->pairs[position].value : NULL;
}

static bool make_room(struct info *info)
{
    if (info->count < info->capacity)
        return true;

    int capacity = 2 * info->capacity + 4;
    struct info_pair *pairs = reallocarray(info->pairs, (size_t)capacity, sizeof *pairs);
    if (pairs) {
        info->pairs = pairs;
        info->capacity = capacity;
    }
    return pairs;
}

static int put_at(struct info *info, int position, struct info_pair pair)
{
    char *key = make_room(info) ? malloc(strlen(pair.key) + strlen(pair.value) + 2) : NULL;

    if (!key)
        return fail_no_memory();

    char *value = stpcpy(key, pair.key) + 1;
    stpcpy(value, pair.value);

    if (position < info->count)
        free((char *)info->pairs[position].key);
    else
        info->count++;
    info->pairs[position] = (struct info_pair){key, value};
    return MPI_SUCCESS;
}

int info_new(const struct info_pair *pairs, int count, struct info **result)
{
    struct info *info = malloc(sizeof *info);
    int code = MPI_SUCCESS;

    if (!info)
        return fail_no_memory();

    *info = (struct info){.object = NEW_OBJECT(&info_class)};
    for (int i = 0; i < count && !code; i++)
        if (pairs[i].value)
            code = put_at(info, info->count, pairs[i]);

    if (code)
        object_release(info);
    else
        *result = info;
    return code;
}

int give_string(const char *text, const char *name, int *length, char *buffer)
{
    int code = check_natural(name, *length);

    if (!code && *length > 0 && !buffer)
        code = fail(MPI_ERR_ARG, "%s is %d, but the buffer is NULL", name, *length);
    if (!code)
        *length = snprintf(buffer, (size_t)*length, "%s", text) + 1;
    return code;
}

static int check_key(const char *key)
{
    size_t length = strnlen(key, MPI_MAX_INFO_KEY);

    if (length == 0 || length == MPI_MAX_INFO_KEY)
        return fail(MPI_ERR_INFO_KEY, "key is \"%.40s\", but must have 1 to %d characters", key,
                    MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

int mpi_info_create(struct info **info)
{
    return info_new(NULL, 0, info);
}

int mpi_info_dup(struct info *info, struct info **newinfo)
{
    return info_new(info->pairs, info->count, newinfo);
}

int mpi_info_free(struct info *info)
{
    if (object_is_predefined(info))
        return fail(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
    return MPI_SUCCESS;
}

int mpi_info_set(struct info *info, const char *key, const char *value)
{
    int code = check_key(key);

    if (code)
        return code;
    if (strnlen(value, MPI_MAX_INFO_VAL + 1) > MPI_MAX_INFO_VAL)
        return fail(MPI_ERR_INFO_VALUE, "value is \"%.40s...\", which has over %d characters",
                    value, MPI_MAX_INFO_VAL);
    return put_at(info, position_of(info, key), (struct info_pair){key, value});
}

int mpi_info_delete(struct info *info, const char *key)
{
    int position = position_of(info, key);
    int code = check_key(key);

    if (code)
        return code;
    if (position == info->count)
        return fail(MPI_ERR_INFO_NOKEY, "key is \"%s\", which is not set", key);

    free((char *)info->pairs[position].key);
    info->count--;
    memmove(&info->pairs[position], &info->pairs[position + 1],
            (size_t)(info->count - position) * sizeof *info->pairs);
    return MPI_SUCCESS;
}

int mpi_info_get_string(struct info *info, const char *key, int *buflen, char *value, int *flag)
{
    const char *found = info_get(info, key);

    *flag = found != NULL;
    return found ? give_string(found, "buflen", buflen, value) : check_key(key);
}

int mpi_info_get(struct info *info, const char *key, int valuelen, char *value, int *flag)
{
    int room = valuelen < MPI_MAX_INFO_VAL ? valuelen + 1 : MPI_MAX_INFO_VAL + 1;

    return mpi_info_get_string(info, key, &room, value, flag);
}

int mpi_info_get_valuelen(struct info *info, const char *key, int *valuelen, int *flag)
{
    int room = 0;
    int code = mpi_info_get_string(info, key, &room, NULL, flag);

    if (*flag)
        *valuelen = room - 1;
    return code;
}

int mpi_info_get_nkeys(struct info *info, int *nkeys)
{
    *nkeys = info->count;
    return MPI_SUCCESS;
}

int mpi_info_get_nthkey(struct info *info, int n, char *key)
{
    if (n < 0 || n >= info->count)
        return fail(MPI_ERR_ARG, "n is %d, but info has %d keys", n, info->count);

    stpcpy(key, info->pairs[n].key);
    return MPI_SUCCESS;
}
