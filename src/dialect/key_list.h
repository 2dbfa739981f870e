/* dialect/key_list.h: writes a remote scan's statement again after the cut; above all, while the statement runs, for
 * the keys that a join has found. */
#pragma once

#include "dialect/select.h"

/* Only the rows whose `target` equals one of the values are wanted. */
typedef struct KeyList {
    const Expr *target;  /* over the remote scan's columns */
    TypeId type;         /* of the target and the values */
    const Value *values; /* distinct, in ascending order, and none NULL */
    size_t count;        /* at least 1 */
    bool is_sent;        /* set by key_list_narrow */
} KeyList;

typedef struct RemoteDraft {
    const Select *select;
    const Dialect *dialect;
    const Table *table;
    size_t alias_count;
} RemoteDraft;

/* Keeps with a PLAN_REMOTE what its statement was written from. */
MUST_CHECK bool key_list_allow(Writer *writer, const Select *select, Plan *remote);

/* target IN (values) */
MUST_CHECK const Expr *key_list_condition(Builder *builder, const KeyList *list);

/* The most values that one list of a PLAN_REMOTE's statement may have; 0 if it can take none. */
size_t key_list_limit(const Plan *remote, TypeId type);

/* The scan's statement with one more condition. Leaves `sql` NULL unless the dialect can write that exactly. */
MUST_CHECK bool remote_restrict(Builder *builder, Environment *environment, const Plan *remote, const Expr *condition,
                                RemoteQuery *out);

/* Makes the scan give its rows in the order of a PLAN_SORT, which becomes its fragment, if the dialect can. */
MUST_CHECK bool remote_sort(Builder *builder, Environment *environment, Plan *remote, Plan *sort);

/* The scan's statement, with the same columns in the same order, and with those of `lists` (of KeyList) that the
 * dialect can write. It may still give other rows too. The plan is only read. */
MUST_CHECK bool key_list_narrow(Builder *builder, Environment *environment, const Plan *remote, List lists,
                                RemoteQuery *out);
