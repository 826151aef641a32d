#include "fortran/strings.h"

#include "binding/binding.h"

#include <sys/param.h>

static size_t trimmed_length(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

char *label_f2c(struct scratch *scratch, const char *text, size_t length)
{
    length = trimmed_length(text, length);

    char *string = scratch_take(scratch, (int64_t)length + 1, 1);
    if (string) {
        memcpy(string, text, length);
        string[length] = '\0';
    }
    return string;
}

char *string_f2c(struct scratch *scratch, const char *text, size_t length)
{
    char *string = label_f2c(scratch, text, length);

    return string ? string + strspn(string, " ") : NULL;
}

static char **list_of(struct scratch *scratch, const char *texts, size_t length, size_t pitch,
                      int count)
{
    if (count == UNTIL_BLANK)
        for (count = 0; trimmed_length(texts + (size_t)count * pitch, length) > 0;)
            count++;
    count = MAX(count, 0);

    char **list = scratch_take(scratch, (int64_t)count + 1, sizeof *list);
    for (int i = 0; list && i <= count; i++)
        list[i] = i < count ? string_f2c(scratch, texts + (size_t)i * pitch, length) : NULL;
    return list;
}

char **argument_list_f2c(struct scratch *scratch, const char *texts, size_t length, int count)
{
    if (texts == FORTRAN_ARGV_NULL)
        return MPI_ARGV_NULL;
    return list_of(scratch, texts, length, length, count);
}

char ***arguments_list_f2c(struct scratch *scratch, const char *texts, size_t length, int count)
{
    if (texts == FORTRAN_ARGVS_NULL)
        return MPI_ARGVS_NULL;

    char ***lists = scratch_take(scratch, count, sizeof *lists);
    for (int row = 0; lists && row < count; row++)
        lists[row] = list_of(scratch, texts + (size_t)row * length, length, (size_t)count * length,
                             UNTIL_BLANK);
    return lists;
}

char *string_to_fill(struct scratch *scratch, size_t room)
{
    char *string = scratch_take(scratch, (int64_t)room, 1);

    return string ? memset(string, ' ', room) : NULL;
}

void string_c2f(const char *string, size_t room, char *to, size_t length)
{
    size_t used = strnlen(string, room);

    if (used == room)
        return;

    used = MIN(used, length);
    memcpy(to, string, used);
    memset(to + used, ' ', length - used);
}
