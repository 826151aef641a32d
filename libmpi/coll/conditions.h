/* When the arguments of a collective count, for the conditions in the API table. */
#ifndef KEEL_COLL_CONDITIONS_H
#define KEEL_COLL_CONDITIONS_H

#endif
