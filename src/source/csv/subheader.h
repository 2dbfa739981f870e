/* source/csv/subheader.h: notices units or a second row of names under the header, which make numbers into text. */
#pragma once

#include "source/csv/survey.h"

typedef struct CsvSubheader {
    const char *warning; /* NULL if there is none */
    size_t field;        /* the one that it names */
} CsvSubheader;

/* `survey` is of all the rows, those under suspicion too. */
MUST_CHECK bool csv_find_subheader(const CsvLayout *layout, const CsvSurvey *survey, Arena *arena, CsvSubheader *out,
                                   Error *error);
