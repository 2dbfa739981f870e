/* source/csv/convert.h: turns a field into a value of its column's type. */
#pragma once

#include "source/csv/survey.h"
#include "types/batch.h"

typedef struct CsvConverter {
    Environment *environment;
    Type type;
    CsvStyle style;   /* zeroed until the file has been surveyed */
    bool is_inferred; /* so a value must fit without any loss: 007 is no bigint */
    bool is_order_stated;
} CsvConverter;

/* Takes the usual spellings of the usual types, which need no style if they are unambiguous. Else it returns false. */
MUST_CHECK bool csv_convert_plain(const CsvConverter *converter, Text text, Vector *vector, size_t row);

/* Copies what the value needs into the arena. A blank field is NULL unless the type is a string. */
MUST_CHECK bool csv_convert(const CsvConverter *converter, Text text, Arena *arena, Vector *vector, size_t row,
                            Error *error);
