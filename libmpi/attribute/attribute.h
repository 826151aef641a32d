/* Attributes, on any kind of object. The caller holds the lock and a reference to each object.
 * These calls run the user's callbacks and release the lock meanwhile, so they must not be made
 * inside progress, on the helper thread, or from a class's `destroy`. */
#ifndef KEEL_ATTRIBUTE_ATTRIBUTE_H
#define KEEL_ATTRIBUTE_ATTRIBUTE_H

#include "base/object.h"

/* The value of MPI_LASTUSEDCODE. */
extern int error_last_used_code;

/* Gives `to`, which is new, the attributes that the copy callbacks of `from` choose. If one fails,
 * `to` is left with none. */
int attributes_copy(void *from, void *to);

/* Deletes the attributes, newest first, while the object still has its handle. Stops at a callback
 * that fails, whose attribute stays. */
int attributes_delete_all(void *any);

/* The key must have been made for the object's class. */
int attribute_set(void *any, int key, void *value);
int attribute_get(void *any, int key, void **value, int *found);
int attribute_delete(void *any, int key);

/* Says that an attribute is a Fortran integer of `width` bytes, of which C then gets the address.
 * Like the next, it takes any key, and NULL for the object. */
void attribute_mark(void *any, int key, int width);

/* The attribute as Fortran sees it; 0 if there is none. */
intptr_t attribute_number(void *any, int key);

#endif
