#include "loader.h"

#include "../files.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

typedef ElfW(Ehdr) file_header;
typedef ElfW(Phdr) segment_header;
typedef ElfW(Shdr) section_header;

static bool read_at(int file, void *to, size_t size, uint64_t offset)
{
    return pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static bool has_segments(int file, size_t size, const file_header *header)
{
    for (size_t index = 0; index < header->e_phnum; index++) {
        segment_header segment;

        if (!read_at(file, &segment, sizeof segment, header->e_phoff + index * sizeof segment) ||
            segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
            return false;
    }
    return true;
}

/* The section headers come last, so they also show a copy that was left ending in zeros. */
static bool has_end(int file, const file_header *header)
{
    section_header last;

    return header->e_shnum <= 1 ||
           (read_at(file, &last, sizeof last,
                    header->e_shoff + (header->e_shnum - 1U) * sizeof last) &&
            last.sh_type != SHT_NULL);
}

static const char *find_damage(int file, size_t size)
{
    file_header header;

    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return "not a shared library";
    if (header.e_ehsize != sizeof header)
        return "built for another kind of machine";
    if (!has_segments(file, size, &header) || !has_end(file, &header))
        return "the file is cut short or damaged";
    return NULL;
}

bool check_object(const char *path, struct keel_error *error)
{
    size_t size;
    int file = open_plain_file(path, &size, error);

    if (file < 0)
        return false;

    const char *damage = find_damage(file, size);

    close(file);
    return !damage || keel_fail(error, "%s: %s", path, damage);
}
