/* Where the bytes of a view lie in the file. A position counts the view's bytes, and an offset the
 * file's. Nothing here needs the lock. */
#ifndef KEEL_IO_LAYOUT_H
#define KEEL_IO_LAYOUT_H

#include "datatype/datatype.h"
#include "io/disk.h"

struct layout {
    struct data places; /* as if the file were memory */
    size_t tile_size;   /* the bytes of one filetype */
    bool tile_ascends;  /* each byte of a tile lies beyond the one before */
    bool all_ascends;   /* and so on from tile to tile */
};

/* The layout is valid as long as the type is. */
struct layout layout_of(MPI_Offset displacement, struct datatype *filetype);

/* Whether the bytes before this position all have offsets that a file can have. */
bool layout_reaches(const struct layout *layout, size_t end);

MPI_Offset layout_offset(const struct layout *layout, size_t position);

/* The rest take the bytes from one position up to another, and these three need some. */
bool layout_ascends(const struct layout *layout, size_t from, size_t to);
struct range layout_range(const struct layout *layout, size_t from, size_t to);
size_t layout_count_runs(const struct layout *layout, size_t from, size_t to);

/* The first of some ascending bytes that lies at or beyond an offset, or else `to`. */
size_t layout_find(const struct layout *layout, size_t from, size_t to, MPI_Offset offset);

#endif
