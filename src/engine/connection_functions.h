/* engine/connection_functions.h: the SQL functions that read or change the connection that calls them. */
#pragma once

#include "functions/function.h"

extern const Function connection_functions[];
