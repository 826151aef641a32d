/* The transport from this process to itself, which needs no plugin. */
#ifndef KEEL_ENGINE_LOOPBACK_H
#define KEEL_ENGINE_LOOPBACK_H

#include <keel/transport.h>

extern const struct keel_transport_operations loopback_operations;

#endif
