/* source/csv/survey.h: learns from a file's first rows what each column holds, and how it spells it. */
#pragma once

#include "source/csv/layout.h"
#include "types/type.h"

typedef struct CsvStyle {
    TypeId type;               /* the narrowest that loses nothing */
    unsigned decimals, orders; /* the readings that the file leaves possible; never none */
} CsvStyle;

typedef struct CsvSurvey {
    CsvStyle *styles; /* one for each of the layout's columns */
    double rows;      /* an estimate, unless the sample was the whole file */
} CsvSurvey;

MUST_CHECK bool csv_survey(const CsvLayout *layout, Arena *arena, CsvSurvey *out, Error *error);
