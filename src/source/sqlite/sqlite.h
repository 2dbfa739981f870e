/* source/sqlite/sqlite.h: SQLite files as sources. */
#pragma once

#include "source/driver.h"

extern const SourceOps sqlite_ops;
