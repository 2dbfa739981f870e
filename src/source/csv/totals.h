/* source/csv/totals.h: notices a spreadsheet's row of totals, which would double every sum. */
#pragma once

#include "source/csv/layout.h"

/* Gives a warning of such a row at the file's end, or else NULL. */
MUST_CHECK bool csv_find_totals(const CsvLayout *layout, Arena *arena, const char **out, Error *error);
