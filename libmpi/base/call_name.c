#include "base/call_name.h"

struct keel_vitals *vitals = &(struct keel_vitals){0};
_Thread_local const char *call_name = "";
