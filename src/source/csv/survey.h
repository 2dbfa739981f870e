/* source/csv/survey.h: learns from a file's first rows what each column holds, and how it spells it. */
#pragma once

#include "source/csv/layout.h"
#include "types/type.h"

typedef struct CsvStyle {
    TypeId type;               /* the narrowest that loses nothing */
    unsigned decimals, orders; /* the readings that the file leaves possible; never none */
    bool has_values;
    bool has_unsettled_marks; /* some number means another under each decimal mark */
} CsvStyle;

static inline bool csv_type_is_number(TypeId type) { return type >= TYPE_INT2 && type <= TYPE_NUMERIC; }
static inline bool csv_type_is_moment(TypeId type) {
    return type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
}

/* Whether a file has a choice of how to spell it. */
static inline bool csv_type_has_style(TypeId type) { return csv_type_is_number(type) || csv_type_is_moment(type); }

typedef struct CsvSurvey {
    CsvStyle *styles; /* one for each of the layout's columns */
    double rows;      /* an estimate, unless the sample was the whole file */
} CsvSurvey;

/* `declared` may be NULL. If not, only its columns that have a style are looked at. */
MUST_CHECK bool csv_survey(const CsvLayout *layout, const CsvTable *declared, Arena *arena, CsvSurvey *out,
                           Error *error);
