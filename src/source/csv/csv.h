/* source/csv/csv.h: the driver for CSV files. A file is a table, and a folder is a schema of them. */
#pragma once

#include "source/driver.h"

extern const SourceOps csv_ops;
