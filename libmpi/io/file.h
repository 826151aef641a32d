/* Open files. The caller holds the lock. */
#ifndef KEEL_IO_FILE_H
#define KEEL_IO_FILE_H

#include "comm/comm.h"
#include "error/error.h"
#include "info/info.h"
#include "io/layout.h"

struct view {
    MPI_Offset displacement;
    const struct representation *representation;
    size_t etype_size; /* in the file */
    struct layout layout;

    /* References. */
    struct datatype *etype;
    struct datatype *filetype;
    struct datatype *stored_filetype; /* as the representation has it */
};

enum choice {
    AUTOMATIC,
    ENABLE,
    DISABLE,
};

/* The arrays are indexed by whether an access writes. */
struct hints {
    enum choice aggregates[2];
    enum choice sieves[2];
    size_t buffer_size;
    int aggregators;
};

struct file {
    struct object object;
    struct comm *comm; /* its own; NULL in MPI_FILE_NULL */
    int amode;
    bool is_atomic;
    bool has_holes; /* in any rank's view */
    char *name;
    char *doomed_path; /* at rank 0, what closing deletes */

    struct disk disk;
    struct view view;
    struct hints hints;

    /* The pointers count etypes. The shared one is in a window, unless this rank is alone. */
    MPI_Offset position;
    MPI_Offset lone_position;
    struct win *window;

    /* Of collective accesses. */
    struct intent *intents; /* one for each rank */
    char *workspace;
    size_t workspace_size;
    unsigned split_form; /* of the split access that has begun, or 0 */
    struct outcome split_outcome;
};

extern struct object_class file_class;

/* MPI_FILE_NULL, which has the error handler of new files, and of calls that have no file. */
extern struct file null_file;

static inline int check_open(const char *name, const struct file *file)
{
    return file->comm ? MPI_SUCCESS : fail(MPI_ERR_FILE, "%s is MPI_FILE_NULL", name);
}

/* file.c */

/* Raises the failure, if the code is one, on MPI_FILE_NULL. */
int blame_null_file(int code);

/* Collective. Tells the others this rank's code, and describes a failure of theirs if it has none.
 */
int file_exchange_codes(struct comm *comm, int code);

/* Collective. Fails on all ranks if any gives a failure, and synchronises them. */
static inline int file_agree(struct comm *comm, int code)
{
    int others = file_exchange_codes(comm, code);

    return code ? code : others;
}

/* Collective. Checks that all ranks give the same value for the named argument. */
int check_same(struct comm *comm, const char *name, int64_t value);

int check_writable(const struct file *file);
int check_not_sequential(const struct file *file);
int check_no_split(const struct file *file);

/* hints.c */
void hints_init(struct hints *hints, int ranks, size_t block_size);
void hints_update(struct hints *hints, int ranks, const struct info *info);
int hinted_permissions(const struct info *info);

/* view.c */
void view_init(struct view *view);
void view_release(struct view *view);

/* The view's first byte of the etype at `offset`, if `size` more can follow it. */
int view_position(const struct view *view, MPI_Offset offset, size_t size, size_t *position);

/* pointers.c */

/* These two are collective. */
int shared_pointer_open(struct file *file, struct comm *parent, MPI_Offset position);
int shared_pointer_close(struct file *file);

/* Applies MPI_SUM or MPI_REPLACE, and gives the value before. */
int shared_pointer_update(struct file *file, MPI_Op op, MPI_Offset operand, MPI_Offset *before);

/* Collective. Moves the pointer past all ranks' etypes, and gives the place of this rank's. */
int shared_pointer_deal(struct file *file, MPI_Offset etypes, MPI_Offset *offset);

#endif
