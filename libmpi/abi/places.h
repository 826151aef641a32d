/* Where Keel's own library is, as seen from the folder of the other interfaces. */
#ifndef KEEL_ABI_PLACES_H
#define KEEL_ABI_PLACES_H

#define REAL_LIBRARY "../../libmpi_abi.so.1"

/* It takes the real library's place when LD_LIBRARY_PATH names its folder. */
#define PROFILER "../profile/libmpi_abi.so.1"
#define PROFILER_FOLDER "/keel/profile"

#endif
