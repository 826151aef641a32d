/* The numbers by which bindings know the classes that have callbacks or attributes. */
#ifndef KEEL_BINDING_CLASSES_H
#define KEEL_BINDING_CLASSES_H

#include "base/object.h"
#include "binding/bridge.h"

const struct object_class *class_numbered(enum handle_class number);
enum handle_class number_of_class(const struct object_class *class);

#endif
