/* Error codes. The library's own are the standard's classes, so that programs can compare them; the
 * string of a class carries the message of the latest error of that class. */
#ifndef KEEL_ERROR_CODES_H
#define KEEL_ERROR_CODES_H

#include "error/error.h"

/* NULL unless it is one of the standard's classes. */
const char *error_class_text(int class);

/* For any number at all. */
const char *error_code_text(int code);

void error_code_remember(int code, const char *message);

#endif
