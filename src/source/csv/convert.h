/* source/csv/convert.h: turns a field into a value of its column's type. */
#pragma once

#include "source/csv/survey.h"
#include "types/batch.h"

typedef struct CsvConverter {
    Environment *environment;
    Type type;
    CsvStyle style;
    bool is_inferred; /* so a value must fit without any loss: 007 is no bigint */
    bool is_order_stated;
} CsvConverter;

/* Copies what the value needs into the arena. A blank field is NULL unless the type is a string. */
MUST_CHECK bool csv_convert(const CsvConverter *converter, Text text, Arena *arena, Vector *vector, size_t row,
                            Error *error);
