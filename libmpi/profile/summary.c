/* The profile as text. */
#include "profile/gather.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define CALLS_SHOWN 15

struct amount {
    char text[24];
};

static struct amount in_units(double amount, double step, const char *const *units)
{
    struct amount result;

    for (; amount >= step - 0.5 && units[1]; units++)
        amount /= step;
    snprintf(result.text, sizeof result.text, amount < 999.5 ? "%.3g %s" : "%.0f %s", amount,
             *units);
    return result;
}

static struct amount as_time(double nanoseconds)
{
    return in_units(nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

static struct amount as_size(double bytes)
{
    return in_units(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static double computing_time(const struct profile *profile, int rank)
{
    return (double)(profile->ranks[rank].whole - profile->ranks[rank].in_mpi);
}

/* Gives the time of all ranks together. */
static double write_heading(FILE *file, const struct profile *profile)
{
    double whole = 0;
    double in_mpi = 0;

    for (int rank = 0; rank < profile->size; rank++) {
        whole += (double)profile->ranks[rank].whole;
        in_mpi += (double)profile->ranks[rank].in_mpi;
    }

    fputs("keel: profile of ", file);
    for (const char *letter = profile->program; *letter; letter++)
        fputc(iscntrl((unsigned char)*letter) ? '?' : *letter, file);
    fprintf(file, ": %d rank%s, %s, %.1f%% of it in MPI\n", profile->size,
            profile->size == 1 ? "" : "s", as_time(whole / profile->size).text,
            percent(in_mpi, whole));
    return whole;
}

static void write_calls(FILE *file, const struct profile *profile, double whole)
{
    fprintf(file, "\n  %-26s %10s %10s %7s %9s %9s %9s\n", "CALL", "CALLS", "BYTES", "SHARE",
            "MEAN", "LEAST", "MOST");

    for (int index = 0; index < MIN(profile->call_count, CALLS_SHOWN); index++) {
        enum call call = profile->calls[index];
        const struct usage *usage = &profile->sum.by_call[call];
        const struct spread *spread = &profile->spreads[call];

        fprintf(
            file, "  %-26s %10" PRId64 " %10s %6.1f%% %9s %9s %9s on rank %d\n", call_names[call],
            usage->calls, usage->bytes ? as_size((double)usage->bytes).text : "-",
            percent((double)usage->time, whole), as_time((double)usage->time / profile->size).text,
            as_time((double)spread->least).text, as_time((double)spread->most).text,
            spread->slowest);
    }
    if (profile->call_count > CALLS_SHOWN)
        fprintf(file, "  and %d more\n", profile->call_count - CALLS_SHOWN);
}

static void write_imbalance(FILE *file, const struct profile *profile)
{
    int idlest = 0;
    int busiest = 0;
    double mean = 0;

    for (int rank = 0; rank < profile->size; rank++) {
        double time = computing_time(profile, rank);

        mean += time / profile->size;
        idlest = time < computing_time(profile, idlest) ? rank : idlest;
        busiest = time > computing_time(profile, busiest) ? rank : busiest;
    }

    double most = computing_time(profile, busiest);
    fprintf(file,
            "\n  imbalance: %.0f%%; outside MPI, ranks spent %s on average, from %s (rank %d) "
            "to %s (rank %d)\n",
            percent(MAX(most - mean, 0), most), as_time(mean).text,
            as_time(computing_time(profile, idlest)).text, idlest, as_time(most).text, busiest);
}

static void write_sizes(FILE *file, const struct tally *sum)
{
    bool has_heading = false;

    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        if (!sum->message_sizes[size_class] && !sum->collective_sizes[size_class])
            continue;

        if (!has_heading)
            fprintf(file, "\n  %-12s %12s %12s\n", "SIZE FROM", "MESSAGES", "COLLECTIVES");
        has_heading = true;
        fprintf(file, "  %-12s %12" PRId64 " %12" PRId64 "\n",
                as_size((double)(UINT64_C(1) << size_class >> 1)).text,
                sum->message_sizes[size_class], sum->collective_sizes[size_class]);
    }
}

/* In one write, since a spawned job may be printing its own. */
void print_summary(const struct profile *profile)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);

    if (file) {
        write_calls(file, profile, write_heading(file, profile));
        write_imbalance(file, profile);
        write_sizes(file, &profile->sum);
    }
    fputs(file && fclose(file) == 0 && text ? text : "keel: out of memory for the profile\n",
          stderr);
    free(text);
}
