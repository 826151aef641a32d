/* From memory to the bytes of a view, and back, a piece at a time. */
#include "datatype/signature.h"
#include "engine/lock.h"
#include "io/access.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define PIECE_ELEMENTS 32768

static struct outcome move_piece(const struct file_access *access, size_t done, char *bytes,
                                 size_t size)
{
    return move_view_bytes(access->file, access->writes, access->position + done, bytes, size);
}

static struct outcome move_packed(const struct file_access *access, const struct data *data)
{
    size_t room = MIN(access->size, access->file->hints.buffer_size);
    char *packed = malloc(room);
    struct outcome total = {0, packed ? 0 : ENOMEM};

    while (total.moved < access->size && !total.error) {
        size_t size = MIN(access->size - total.moved, room);

        if (access->writes)
            data_pack(data, total.moved, packed, size);
        struct outcome piece = move_piece(access, total.moved, packed, size);
        if (!access->writes)
            data_unpack(data, total.moved, packed, piece.moved);

        total = (struct outcome){total.moved + piece.moved, piece.error};
        if (piece.moved < size)
            break;
    }

    free(packed);
    return total;
}

static size_t bytes_before(const struct datatype *type, MPI_Count element)
{
    return (size_t)signature_convert(type->signature, element, IN_ELEMENTS, IN_BYTES);
}

/* Converts and moves the basic elements from `*next` up to `end`, and advances over those that
 * were moved whole. */
static int move_elements(const struct file_access *access, MPI_Count *next, MPI_Count end)
{
    const struct representation *representation = access->file->view.representation;
    size_t done = bytes_before(access->stored_type, *next);
    size_t size = bytes_before(access->stored_type, end) - done;
    struct outcome piece = {0, CONVERSION_FAILED};
    char *stored = malloc(size);

    if (!stored)
        return ENOMEM;

    if (!access->writes ||
        representation_convert(representation, true, &access->memory, *next, end, stored, size))
        piece = move_piece(access, done, stored, size);

    while (size > piece.moved)
        size = bytes_before(access->stored_type, --end) - done;

    if (access->writes || size == 0 ||
        representation_convert(representation, false, &access->memory, *next, end, stored, size))
        *next = end;
    else
        piece.error = CONVERSION_FAILED;

    free(stored);
    return piece.error;
}

static struct outcome move_converted(const struct file_access *access)
{
    MPI_Count total = signature_convert(access->stored_type->signature, (MPI_Count)access->size,
                                        IN_BYTES, IN_ELEMENTS);
    MPI_Count next = 0;
    MPI_Count end;
    int error;

    do {
        end = MIN(total, next + PIECE_ELEMENTS);
        error = move_elements(access, &next, end);
    } while (!error && next == end && end < total);

    return (struct outcome){bytes_before(access->memory.type, next), error};
}

static struct outcome move_all(const struct file_access *access)
{
    const struct elements *memory = &access->memory;
    struct data data = data_of(memory->buffer, memory->count, memory->type);

    if (access->stored_type != memory->type)
        return move_converted(access);
    return data.type ? move_packed(access, &data) : move_piece(access, 0, data.base, access->size);
}

static struct outcome move_atomically(const struct file_access *access)
{
    struct file *file = access->file;
    struct range range =
        layout_range(&file->view.layout, access->position, access->position + access->size);
    struct outcome outcome = {0, disk_lock(&file->disk, range, access->writes)};

    if (!outcome.error)
        outcome = move_all(access);
    disk_unlock(&file->disk, range);
    return outcome;
}

struct outcome transfer_alone(const struct file_access *access)
{
    if (access->size == 0)
        return (struct outcome){0};

    unlock();
    struct outcome outcome = access->file->is_atomic ? move_atomically(access) : move_all(access);
    lock();
    return outcome;
}
