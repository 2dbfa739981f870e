/* source/postgres/snapshot.h: shares one connection's snapshot with others. */
#pragma once

#include "source/driver.h"

extern const SnapshotOps postgres_snapshots;
