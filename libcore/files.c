#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool out_of_memory(struct keel_error *error)
{
    return keel_fail(error, "out of memory while reading the settings");
}

int open_plain_file(const char *path, size_t *size, struct keel_error *error)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (file < 0) {
        keel_fail(error, "%s: %s", path, strerror(errno));
        return -1;
    }

    if (fstat(file, &status) != 0 || !(S_ISREG(status.st_mode) || !strcmp(path, "/dev/null"))) {
        keel_fail(error, "%s: not a plain file", path);
        close(file);
        return -1;
    }

    *size = (size_t)status.st_size;
    return file;
}

static int is_ini_file(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');

    return entry->d_name[0] != '.' && extension && !strcmp(extension, ".ini");
}

static int in_byte_order(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

bool visit_ini_files(const char *folder, file_visitor *visit, struct keel_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_ini_file, in_byte_order);
    bool good = true;

    if (count < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
        return true;
    if (count < 0)
        return keel_fail(error, "%s: %s", folder, strerror(errno));

    for (int index = 0; index < count; index++) {
        char path[PATH_MAX + NAME_MAX + 1];

        snprintf(path, sizeof path, "%s/%s", folder, entries[index]->d_name);
        good = good && visit(path, error);
        free(entries[index]);
    }
    free(entries);
    return good;
}
