/* Opening files and listing folders that may hold anything. */
#ifndef CORE_FILES_H
#define CORE_FILES_H

#include <keel/plugin.h>

/* Opens a plain file (or /dev/null) for reading, and never waits. -1 on failure. */
int open_plain_file(const char *path, size_t *size, struct keel_error *error);

/* Visits each NAME.ini of a folder in byte order, but for hidden ones. A folder that is out of
 * reach has none. Stops at the first failure. */
typedef bool file_visitor(const char *path, struct keel_error *error);
bool visit_ini_files(const char *folder, file_visitor *visit, struct keel_error *error);

bool out_of_memory(struct keel_error *error);

#endif
