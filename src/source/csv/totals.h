/* source/csv/totals.h: notices a spreadsheet's row of totals, which would double every sum. */
#pragma once

#include "source/csv/layout.h"

/* Gives the label of the file's last row if that is one, or else NULL. */
MUST_CHECK bool csv_find_totals(const CsvLayout *layout, Arena *arena, const char **out, Error *error);
