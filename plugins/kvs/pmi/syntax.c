#include "syntax.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";

static int copy_body(char *body, const char *bytes, size_t size, size_t framing)
{
    memcpy(body, bytes, size);
    body[size] = '\0';
    return (int)(size + framing);
}

static int find_line(const char *bytes, size_t size, char *body)
{
    const char *end = memchr(bytes, '\n', size < MESSAGE_LIMIT ? size : MESSAGE_LIMIT);

    if (!end)
        return size < MESSAGE_LIMIT ? 0 : -1;
    return copy_body(body, bytes, (size_t)(end - bytes), 1);
}

int find_message(int version, const char *bytes, size_t size, char *body)
{
    char header[LENGTH_WIDTH + 1] = "";
    char *end;

    if (version == 1)
        return find_line(bytes, size, body);
    if (size < LENGTH_WIDTH)
        return 0;

    memcpy(header, bytes, LENGTH_WIDTH);
    long length = strtol(header, &end, 10);
    if (length <= 0 || length > MESSAGE_LIMIT - LENGTH_WIDTH || end[strspn(end, " ")])
        return -1;
    if (size - LENGTH_WIDTH < (size_t)length)
        return 0;
    return copy_body(body, bytes + LENGTH_WIDTH, (size_t)length, LENGTH_WIDTH);
}

bool find_field(int version, const char *body, const char *name, char *value, size_t room)
{
    const char *separator = version == 1 ? " " : ";";
    size_t skipped = strlen(name) + 1;

    for (const char *field = body; *field; field += strspn(field, separator)) {
        size_t length = strcspn(field, separator);

        if (length >= skipped && strncmp(field, name, skipped - 1) == 0 &&
            field[skipped - 1] == '=')
            return (size_t)snprintf(value, room, "%.*s", (int)(length - skipped), field + skipped) <
                   room;
        field += length;
    }
    return false;
}

/* Reads a number that stands between two given texts, or gives -1. */
static long read_number(const char **text, const char *before, char after)
{
    char *end;

    if (strncmp(*text, before, strlen(before)) != 0)
        return -1;

    long number = strtol(*text + strlen(before), &end, 10);
    if (end == *text + strlen(before) || *end != after || number > JOB_LIMIT)
        return -1;
    *text = end + 1;
    return number;
}

bool parse_mapping(const char *text, int *node_of, int job_size)
{
    int count = 0;

    if (strncmp(text, "(vector", strlen("(vector")) != 0)
        return false;

    for (text += strlen("(vector"); *text != ')';) {
        long first = read_number(&text, ",(", ',');
        long nodes = read_number(&text, "", ',');
        long each = read_number(&text, "", ')');

        if (first < 0 || nodes < 1 || each < 1)
            return false;
        for (long index = 0; index < nodes * each && count < job_size; index++) {
            node_of[count] = (int)(first + index / each);
            if (node_of[count++] >= job_size)
                return false;
        }
    }

    for (int rank = count; rank < job_size && count > 0; rank++)
        node_of[rank] = node_of[rank - count];
    return count > 0;
}

void format_piece(char text[PIECE_TEXT_SIZE], const unsigned char *rest, size_t size)
{
    *text++ = size > PIECE_SIZE ? '+' : '.';
    for (size_t index = 0; index < size && index < PIECE_SIZE; index++) {
        *text++ = digits[rest[index] >> 4];
        *text++ = digits[rest[index] & 15];
    }
    *text = '\0';
}

enum keel_result parse_piece(const char *text, struct value *value)
{
    bool is_last = *text == '.';

    if (!is_last && *text != '+')
        return KEEL_FAILED;

    size_t length = strspn(++text, digits);
    if (text[length] || length % 2 != 0 || length / 2 > KEEL_VALUE_LIMIT - value->size ||
        (!is_last && length / 2 != PIECE_SIZE))
        return KEEL_FAILED;

    for (; *text; text += 2)
        value->bytes[value->size++] = (unsigned char)((strchr(digits, text[0]) - digits) << 4 |
                                                      (strchr(digits, text[1]) - digits));
    return is_last ? KEEL_DONE : KEEL_PENDING;
}
