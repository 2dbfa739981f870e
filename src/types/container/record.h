/* types/container/record.h: row values. One is a run of bytes that holds its fields with their names and types. */
#pragma once

#include "types/value.h"

size_t record_count(Text record);

/* Fields count from 0. Names and values point into the record. */
TypeId record_type(Text record, size_t field);
Text record_name(Text record, size_t field);
Value record_get(Text record, size_t field);

MUST_CHECK bool record_make(const RecordShape *shape, const Value *fields, Arena *arena, Value *out, Error *error);
