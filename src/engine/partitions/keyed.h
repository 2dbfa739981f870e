/* engine/partitions/keyed.h: the partitions that have given values for some of their keys. */
#pragma once

#include "catalog/partitions/partitions.h"
#include "engine/portal.h"

/* Appends them, with those that the transaction has made. `values` is a List of ColumnValue, which name no column.
 * NULL matches NULL. */
MUST_CHECK bool partitions_with_keys(Portal *portal, const Table *table, List values, List *out, Error *error);
