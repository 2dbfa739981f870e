/* engine/json_string.h: writes a string for a JSON document. */
#pragma once

#include "base/buffer.h"

void json_string_append(Buffer *text, const char *string);
