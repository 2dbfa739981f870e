/* dialect/scan.h: the statement that reads a scan's columns. */
#pragma once

#include "dialect/dialect.h"
#include "plan/plan.h"

MUST_CHECK const char *dialect_scan(const Dialect *dialect, Builder *builder, const Plan *scan);
