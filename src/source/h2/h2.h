/* source/h2/h2.h: H2 2.x as a source, through its PostgreSQL-protocol server. */
#pragma once

#include "source/driver.h"

extern const SourceOps h2_ops;
