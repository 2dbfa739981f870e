/* source/postgres/postgres.h: PostgreSQL 12 and later as sources. */
#pragma once

#include "source/driver.h"

extern const SourceOps postgres_ops;
