/* harness/database.h: the throwaway databases of a run. */
#pragma once

#include "harness/run.h"

/* The kind that a test calls by this name, or DATABASE_COUNT. */
DatabaseKind database_kind(Text source);

/* Runs SQL directly in a source, which the first call makes and attaches. */
void database_run_native(Run *run, const char *source, const char *sql);

/* The reference database, where each source is a schema. */
void database_make_reference(Run *run);
void database_run_reference(Run *run, const char *source, const char *sql);

void database_drop_all(Run *run);
