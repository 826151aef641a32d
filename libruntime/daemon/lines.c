#include "daemon/lines.h"

#include <string.h>

/* stdio writes to a pipe in whole blocks until it is flushed, and one read takes all that the pipe
 * holds. So a read of whole blocks ends wherever the buffer happened to, and more will follow. */
static int judge(const char *data, size_t size)
{
    if (size % STDIO_BLOCK == 0)
        return WAIT_FOR_THE_REST;

    /* One read may hold flushed lines and then blocks. Or a newline is there by chance. */
    for (size_t start = size % STDIO_BLOCK; start < size; start += STDIO_BLOCK)
        if (data[start - 1] == '\n')
            return DOUBT_MILLISECONDS;
    return PROMPT_MILLISECONDS;
}

size_t add_to_lines(struct lines *lines, const char *data, size_t size)
{
    const char *last = memrchr(data, '\n', size);
    size_t whole = last ? lines->held.size + (size_t)(last - data) + 1 : 0;

    buffer_add(&lines->held, data, size);
    lines->patience = judge(data, size);
    return lines->held.size - whole >= LINE_LIMIT ? lines->held.size : whole;
}
