/* source/postgres/load.h: adds rows by binary COPY. */
#pragma once

#include "source/driver.h"

extern const LoadOps postgres_loader;
