/* Where the installed tree is now. It may have been moved since it was built. */
#ifndef KEEL_CORE_PATHS_H
#define KEEL_CORE_PATHS_H

enum keel_folder {
    KEEL_BINDIR,
    KEEL_LIBDIR,
    KEEL_LIBEXECDIR,
    KEEL_INCLUDEDIR,
    KEEL_SYSCONFDIR,
};

/* An absolute path that lasts as long as the process. Any thread may call this, at any time. */
const char *keel_folder(enum keel_folder folder);

#endif
