/* engine/system_host.h: what the system tables ask of the engine. */
#pragma once

#include "system/system.h"

extern const SystemHost system_host;
