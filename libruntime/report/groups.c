#include "report/groups.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

enum {
    LINES_SHOWN = 8,

    /* When there are more groups than that, the largest few still get their lines. */
    LARGE_GROUPS_SHOWN = 3,
    LARGE_GROUP = 3,
};

struct group {
    struct buffer words;
    struct buffer ranks; /* of ints */
    UT_hash_handle hh;
};

struct grouping {
    struct buffer *text;
    const char *indent;
    const struct findings *findings;
    remark *write_remark;
    const void *context;

    bool *is_shown; /* by rank */
};

static const int *members_of(const struct group *group)
{
    return (const int *)buffer_data(&group->ranks);
}

static int size_of(const struct group *group)
{
    return (int)(group->ranks.size / sizeof(int));
}

static struct buffer words_for(const struct grouping *grouping, int rank, enum detail detail)
{
    struct buffer words = {0};

    grouping->write_remark(&words, grouping->findings,
                           (struct viewpoint){rank, grouping->findings->size, detail},
                           grouping->context);
    finish_text(&words);
    return words;
}

static void join_group(struct group **groups, struct buffer words, int rank)
{
    struct group *group;

    HASH_FIND(hh, *groups, buffer_data(&words), words.size, group);
    if (group) {
        buffer_free(&words);
    } else {
        group = need(calloc(1, sizeof *group));
        group->words = words;
        HASH_ADD_KEYPTR(hh, *groups, buffer_data(&words), words.size, group);
    }

    buffer_add(&group->ranks, &rank, sizeof rank);
    if (group->ranks.broken)
        exit_for_lack_of_memory();
}

static struct group *form_groups(const struct grouping *grouping, enum detail detail)
{
    struct group *groups = NULL;

    for (int rank = 0; rank < grouping->findings->size; rank++) {
        if (grouping->is_shown[rank])
            continue;

        struct buffer words = words_for(grouping, rank, detail);
        if (*buffer_data(&words))
            join_group(&groups, words, rank);
        else
            buffer_free(&words);
    }
    return groups;
}

/* Where the ranks' details differ too much to be shared, one rank's are better than none. */
static void show_example(const struct grouping *grouping, int rank, const char *brief)
{
    struct buffer words = words_for(grouping, rank, DETAIL_EXACT);

    if (strcmp(buffer_data(&words), brief) != 0)
        write_text(grouping->text, " (rank %d: %s)", rank, buffer_data(&words));
    buffer_free(&words);
}

/* A rank that has a line to itself gets all the detail. */
static void show_group(struct grouping *grouping, const struct group *group, enum detail detail)
{
    const int *members = members_of(group);
    struct buffer words =
        words_for(grouping, members[0], size_of(group) == 1 ? DETAIL_EXACT : detail);

    write_text(grouping->text, "\n%s", grouping->indent);
    write_ranks(grouping->text, members, size_of(group));
    write_text(grouping->text, ": %s", buffer_data(&words));
    if (detail == DETAIL_BRIEF)
        show_example(grouping, members[0], buffer_data(&words));
    buffer_free(&words);

    for (int index = 0; index < size_of(group); index++)
        grouping->is_shown[members[index]] = true;
}

static int largest_first(const struct group *one, const struct group *other)
{
    return size_of(other) - size_of(one);
}

static void show_with(struct grouping *grouping, enum detail detail)
{
    struct group *groups = form_groups(grouping, detail);
    bool shows_all = detail == DETAIL_BRIEF || HASH_COUNT(groups) <= LINES_SHOWN;
    int shown = 0;

    if (!shows_all)
        HASH_SORT(groups, largest_first);

    struct group *group = groups;
    HASH_CLEAR(hh, groups);
    for (struct group *next; group; group = next) {
        if (shows_all ? shown++ < 2 * LINES_SHOWN
                      : size_of(group) >= LARGE_GROUP && shown++ < LARGE_GROUPS_SHOWN)
            show_group(grouping, group, detail);

        next = group->hh.next;
        buffer_free(&group->words);
        buffer_free(&group->ranks);
        free(group);
    }
}

void write_groups(struct buffer *text, const char *indent, const struct findings *findings,
                  remark *write_remark, const void *context)
{
    struct grouping grouping = {
        .text = text,
        .indent = indent,
        .findings = findings,
        .write_remark = write_remark,
        .context = context,
        .is_shown = need(calloc((size_t)findings->size, sizeof(bool))),
    };

    show_with(&grouping, DETAIL_EXACT);
    show_with(&grouping, DETAIL_RELATIVE);
    show_with(&grouping, DETAIL_BRIEF);

    free(grouping.is_shown);
}
