#include "head/display.h"

#include "head/sink.h"
#include "launch/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <uthash.h>

struct source {
    int rank;
    const char *host;
    int stream;
};

static void add_string(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

static void expand(struct buffer *buffer, const char *pattern, const struct source *source)
{
    char rank[16];

    snprintf(rank, sizeof rank, "%d", source->rank);
    for (const char *next = pattern; *next; next++) {
        int code = next[0] == '%' && next[1] && strchr("rhs%", next[1]) ? *++next : 0;

        if (code == 'r')
            add_string(buffer, rank);
        else if (code == 'h')
            add_string(buffer, source->host);
        else if (code == 's')
            add_string(buffer, source->stream == STDOUT_FILENO ? "stdout" : "stderr");
        else
            buffer_add(buffer, next, 1);
    }
}

static void add_timestamp(struct buffer *buffer)
{
    struct timespec now;
    struct tm local;
    char text[64];

    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(text, sizeof text, "[%F %T", localtime_r(&now.tv_sec, &local));

    snprintf(text + length, sizeof text - length, ".%03d] ", (int)(now.tv_nsec / 1000000));
    add_string(buffer, text);
}

static void finish_line(struct sink *sink)
{
    if (sink->unfinished_by)
        add_string(&sink->pending, "\n");
    sink->unfinished_by = 0;
}

/* Without a prefix, no byte is added: the output may not be text. */
static void write_output(struct sink *sink, const struct display *display,
                         const struct source *source, const char *data, size_t size)
{
    bool has_prefix = display->tag || display->has_timestamps;
    int writer = 2 * source->rank + source->stream;

    if (has_prefix && sink->unfinished_by != writer)
        finish_line(sink);

    while (size > 0) {
        const char *end = has_prefix ? memchr(data, '\n', size) : NULL;
        size_t length = end ? (size_t)(end - data) + 1 : size;

        if (display->has_timestamps && !sink->unfinished_by)
            add_timestamp(&sink->pending);
        if (display->tag && !sink->unfinished_by)
            expand(&sink->pending, display->tag, source);

        buffer_add(&sink->pending, data, length);
        sink->unfinished_by = data[length - 1] == '\n' ? 0 : writer;
        data += length;
        size -= length;
    }
    flush_sink(sink);
}

static struct sink *sink_of(const char *pattern, const struct source *source)
{
    struct buffer path = {0};

    expand(&path, pattern, source);
    buffer_add(&path, "", 1);

    struct sink *sink = file_sink(need(path.broken ? NULL : buffer_data(&path)));
    buffer_free(&path);
    return sink;
}

void show_output(const struct display *display, int rank, const char *host, int stream,
                 const char *data, size_t size)
{
    struct source source = {rank, host, stream};
    const char *file = display->files[stream - 1];

    if (file)
        write_output(sink_of(file, &source), display, &source, data, size);
    if (!file || display->files_are_copies)
        write_output(standard_sink(stream), display, &source, data, size);
}

void say(const char *speaker, const char *format, ...)
{
    struct sink *sink = standard_sink(STDERR_FILENO);
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        exit_for_lack_of_memory();
    va_end(arguments);

    finish_line(sink);
    add_string(&sink->pending, speaker);
    add_string(&sink->pending, ": ");
    add_string(&sink->pending, text);
    add_string(&sink->pending, "\n");
    free(text);
    flush_sink(sink);
}

void show_notice(const char *text)
{
    static struct notice {
        UT_hash_handle hh;
    } * shown;
    struct notice *notice;

    HASH_FIND_STR(shown, text, notice);
    if (notice)
        return;

    char *copy = need(strdup(text));
    notice = need(calloc(1, sizeof *notice));
    HASH_ADD_KEYPTR(hh, shown, copy, strlen(copy), notice);
    say("keel", "%s", text);
}
