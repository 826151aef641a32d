/* The checks of a collective plugin are MPI programs of Keel's own tests, which compare each result
 * with a serial model. */
#include "witness.h"

const struct check collective_checks[] = {
    {"load", "the plugin loads, and its table is whole", check_load, ALONE, .is_basic = true},
    {"results", "every collective, in every form, gives the bits of the combining tree",
     .program = "conformance", .is_basic = true},
    {"pair", "the same on two ranks", .program = "conformance", .ranks = 2},
    {"nodes", "the same on five ranks that pretend to be on three nodes", .program = "conformance",
     .ranks = 5, .nodes = "01021"},
    {"inter", "the same on intercommunicators", .program = "inter"},
    {"neighbours", "neighbours get their blocks, even if they coincide", .program = "neighbours",
     .ranks = 6},
    {"outstanding", "many calls may be under way, and be awaited in any order",
     .program = "outstanding"},
    {"waiting", "barriers hold, and ranks that sleep are woken", .program = "waiting"},
    {"threads", "threads may make calls on different communicators", .program = "threads"},
    {0},
};
