/* The places that an access touches, as a flat list that a target can use without the datatype. */
#ifndef KEEL_RMA_SPANS_H
#define KEEL_RMA_SPANS_H

#include "rma/order.h"

/* Lists where the packed bytes from `offset` to `offset + size` lie, in at most `size` spans. */
size_t list_spans(const struct data *data, size_t offset, size_t size, struct span *spans);

void gather_spans(const struct span *spans, size_t count, const char *base, char *packed);
void scatter_spans(const struct span *spans, size_t count, char *base, const char *packed);

#endif
