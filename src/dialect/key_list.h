/* dialect/key_list.h: narrows a remote scan, while the statement runs, to the keys that a join has found. */
#pragma once

#include "plan/plan.h"

/* Only the rows whose `target` equals one of the values are wanted. */
typedef struct KeyList {
    const Expr *target;  /* over the remote scan's columns */
    TypeId type;         /* of the values: the target's, or another width of integer or float */
    const Value *values; /* distinct, in ascending order, and none NULL */
    size_t count;        /* at least 1 */
    bool is_sent;        /* set by key_list_narrow */
} KeyList;

/* The most values that one list of a PLAN_REMOTE's statement may have; 0 if it can take none. */
size_t key_list_limit(const Plan *remote);

/* The scan's statement, with the same columns in the same order, and with those of `lists` (of KeyList) that the
 * dialect can write. It may still give other rows too. The plan is only read. */
MUST_CHECK bool key_list_narrow(Builder *builder, Environment *environment, const Plan *remote, List lists,
                                RemoteQuery *out);
