/* What the generated entry points use. */
#ifndef KEEL_API_ENTRY_H
#define KEEL_API_ENTRY_H

#include "api/checks.h"
#include "base/call_name.h"
#include "coll/conditions.h"
#include "engine/lock.h"
#include "io/file.h"
#include "procedures.h"
#include "request/request.h"
#include "tool/tool.h"

extern struct object_class comm_class, datatype_class, errhandler_class, file_class, group_class,
    info_class, message_class, op_class, session_class, win_class;

#endif
