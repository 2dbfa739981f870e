/* source/trino/trino.h: a Trino cluster, read through its HTTP protocol. */
#pragma once

#include "source/driver.h"

extern const SourceOps trino_ops;
