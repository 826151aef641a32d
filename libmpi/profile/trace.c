#include "profile/trace.h"

#include "profile/life.h"

#include <cJSON.h>

#include <inttypes.h>
#include <stdlib.h>

void begin_trace(FILE *file)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
}

void trace_rank(FILE *file, int rank, const char *host)
{
    char name[MPI_MAX_PROCESSOR_NAME + 32];

    snprintf(name, sizeof name, "rank %d on %s", rank, host);
    cJSON *text = cJSON_CreateString(name);
    char *quoted = cJSON_PrintUnformatted(text);

    fprintf(file, "%s{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":%s}}",
            rank > 0 ? ",\n" : "", rank + 1, quoted ? quoted : "\"\"");
    cJSON_free(quoted);
    cJSON_Delete(text);
}

/* Not by %f, whose decimal point is the program's locale's. */
static void write_microseconds(FILE *file, const char *key, int64_t nanoseconds)
{
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

/* Process 0 would be the kernel's idle task, and no two threads may have one number. */
void trace_events(FILE *file, int rank, const struct event *events, size_t count)
{
    for (const struct event *event = events; event < events + count; event++) {
        fprintf(file, ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d",
                call_names[event->call], rank + 1, rank + 1 + event->thread * whole_job.size);
        write_microseconds(file, "ts", event->start);
        write_microseconds(file, "dur", event->time);

        if (event->peer != NOWHERE)
            fprintf(file, ",\"args\":{\"bytes\":%" PRId64 ",\"peer\":%d}", event->bytes,
                    event->peer);
        else if (event->bytes > 0)
            fprintf(file, ",\"args\":{\"bytes\":%" PRId64 "}", event->bytes);
        fputc('}', file);
    }
}

void end_trace(FILE *file)
{
    fputs("\n]}\n", file);
}
