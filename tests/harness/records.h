/* harness/records.h: checks each record of a test file against Weir, or fills in its answer from the reference. */
#pragma once

#include "harness/run.h"

void records_run_file(Run *run, const char *path);
