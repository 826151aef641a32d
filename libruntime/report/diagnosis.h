/* The report of a deadlock: who waits for whom, and what may have gone wrong. */
#ifndef RUNTIME_REPORT_DIAGNOSIS_H
#define RUNTIME_REPORT_DIAGNOSIS_H

#include "report/phrases.h"

/* Each rank has answered or ended. Every line that this adds begins with a newline. */
void write_diagnosis(struct buffer *text, const struct findings *findings);

#endif
