#include "daemon/program.h"

#include <keel/core/paths.h>

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Part of the mapped file. Nothing in the file is trusted. */
struct range {
    const char *start;
    size_t size;
};

/* Empty unless it lies within the whole, and is aligned as asked. */
static struct range part_of(struct range whole, uint64_t offset, uint64_t size, size_t alignment)
{
    if (offset > whole.size || size > whole.size - offset || offset % alignment != 0)
        return (struct range){0};
    return (struct range){whole.start + offset, size};
}

static const char *text_at(struct range strings, uint64_t offset)
{
    return offset < strings.size && !strings.start[strings.size - 1] ? strings.start + offset : "";
}

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void read_needs(struct linkage *linkage, struct range section, struct range strings)
{
    const Elf64_Dyn *entries = (const Elf64_Dyn *)section.start;
    bool is_found_here = false;

    for (size_t i = 0; i < section.size / sizeof *entries; i++) {
        const char *text = text_at(strings, entries[i].d_un.d_val);
        const char *name = entries[i].d_tag == DT_NEEDED ? text : "";

        linkage->needs_keel |=
            begins_with(name, "libmpi_abi.so.1") || begins_with(name, "libkeel-fortran.so.1");
        linkage->needs_mpich |= begins_with(name, "libmpi.so.12") ||
                                begins_with(name, "libmpi.so.0") || begins_with(name, "libmpich") ||
                                begins_with(name, "libmpifort");
        linkage->needs_open_mpi |=
            begins_with(name, "libmpi.so.40") || begins_with(name, "libmpi_mpifh");
        linkage->needs_much_tls |= begins_with(name, "libtsan") || begins_with(name, "liblsan");
        linkage->has_rpath |= entries[i].d_tag == DT_RPATH;
        is_found_here |= (entries[i].d_tag == DT_RUNPATH || entries[i].d_tag == DT_RPATH) &&
                         strstr(text, keel_folder(KEEL_LIBDIR));
    }
    linkage->needs_keel &= is_found_here;
}

/* A profiler defines MPI_Init too, but only an MPI defines this. */
static bool defines_mpi(struct range section, struct range strings)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)section.start;

    for (size_t i = 0; i < section.size / sizeof *symbols; i++)
        if (symbols[i].st_shndx != SHN_UNDEF &&
            strcmp(text_at(strings, symbols[i].st_name), "PMPI_Init") == 0)
            return true;
    return false;
}

/* The dynamic section comes before the full table of symbols, which may be long. */
static struct linkage linkage_in(struct range file)
{
    struct linkage linkage = {0};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.start;

    if (file.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64)
        return linkage;

    struct range table = part_of(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8);
    const Elf64_Shdr *sections = (const Elf64_Shdr *)table.start;
    size_t count = table.size / sizeof *sections;

    for (const Elf64_Shdr *each = sections; count && each < sections + count; each++) {
        const Elf64_Shdr *names = &sections[each->sh_link < count ? each->sh_link : 0];
        struct range section = part_of(file, each->sh_offset, each->sh_size, 8);
        struct range strings = part_of(file, names->sh_offset, names->sh_size, 1);

        if (each->sh_type == SHT_DYNAMIC)
            read_needs(&linkage, section, strings);
        if (each->sh_type == SHT_SYMTAB && !linkage.needs_keel)
            linkage.has_mpi_built_in = defines_mpi(section, strings);
    }
    return linkage;
}

struct linkage linkage_of(const char *path)
{
    struct linkage linkage = {0};
    struct stat status;

    /* Merely opening a pipe or a device can have effects. */
    bool is_program =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
    int descriptor = is_program ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (descriptor < 0)
        return linkage;

    size_t size = (size_t)status.st_size;
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);

    if (start != MAP_FAILED) {
        linkage = linkage_in((struct range){start, size});
        munmap(start, size);
    }
    return linkage;
}
