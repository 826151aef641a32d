/* Where in the machine this process may run. */
#ifndef KEEL_ENVIRONMENT_HARDWARE_H
#define KEEL_ENVIRONMENT_HARDWARE_H

#include <stdbool.h>

/* Largest first, in hwloc's spelling. */
#define HARDWARE_LEVELS 9
#define HARDWARE_LEVEL_NAMES                                                                       \
    {                                                                                              \
        "hwloc://Machine", "hwloc://Package", "hwloc://Die", "hwloc://NUMANode",                   \
            "hwloc://L3Cache", "hwloc://L2Cache", "hwloc://L1Cache", "hwloc://Core", "hwloc://PU"  \
    }

enum {
    HARDWARE_ABSENT = -2,
    HARDWARE_SEVERAL = -1
};

const char *hardware_level_name(int level);

/* For each level, the number of the one instance to which the process is confined, or else one of
 * the two values above. Gives an error class. */
int hardware_locate(int instances[HARDWARE_LEVELS]);

/* The same, in the module that links hwloc. False, with errno set, on failure. */
__attribute__((visibility("default"))) bool keel_locate_v1(int instances[HARDWARE_LEVELS]);

#endif
