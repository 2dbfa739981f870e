/* system/scan.h: reads a system table, one schema or relation at a time. */
#pragma once

#include "source/driver.h"
#include "system/hints.h"
#include "system/inventory.h"

struct SystemScan {
    SourceStream stream;
    const SystemTable *table;
    Inventory *inventory;
    SystemRow row;
    Hints hints;

    /* What `fill` is called for, where the table says so. */
    InventorySchema *schema;
    InventoryRelation *relation;

    List subjects; /* of InventorySchema or InventoryRelation; or one NULL, for a table that is filled at once */
    size_t next_subject, next_row;
    Value *initial_values;
    Arena arena;
};

extern const SourceOps system_source_ops;

/* These two give the facts that definition.h lists. */
void scan_put_schema(SystemRow *row, const InventorySchema *schema);
void scan_put_relation(SystemRow *row, const InventoryRelation *relation);

/* The `fill` of a table whose row needs no more than that. */
MUST_CHECK bool scan_emit(SystemScan *scan, Error *error);

/* Fills `subjects` with those that the hints leave, and that the user may see. */
MUST_CHECK bool scan_choose_subjects(SystemScan *scan, Error *error);
