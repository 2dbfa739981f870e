/* source/odbc/odbc.h: any database that has an ODBC driver. All that differs between them is in their dialect files. */
#pragma once

#include "source/driver.h"

extern const SourceOps odbc_ops;
