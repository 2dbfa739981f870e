/* exec/key_feed.h: the keys that the joins above a scan have found, and which of them are worth sending to it. */
#pragma once

#include "dialect/key_list.h"
#include "exec/operator.h"

typedef struct FedKeys {
    KeyList list;   /* of the target's own type */
    Operator *join; /* that found them */
    size_t limit;   /* the most that one statement can hold */
    double share;   /* of the scan's rows that they are expected to leave */
    bool can_slice; /* parts of the list may be sent apart, and an index finds the rows of each */
} FedKeys;

/* Appends a FedKeys for each list that is worth its cost, the most selective first. Only that one may be longer than
 * its limit, and then the scan can be split by it. If `is_hopeless` is set, no row of the scan can have a match. */
MUST_CHECK bool key_feed_choose(Operator *scan, List *chosen, bool *is_hopeless, Error *error);

/* Whether a join with `enough_rows`, which has finished a part of its build side, need not read on. */
bool key_feed_has_enough(const Operator *join);

/* The source of a join's input, if that is a remote scan, filters and projections aside, which can find the join's
 * keys by an index and may run once for each part of them. Otherwise NULL. */
Source *key_feed_lookup_source(const Plan *input, const Plan *join);
