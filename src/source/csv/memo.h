/* source/csv/memo.h: the layouts and surveys of a source's files that were read last, for as long as they are
 * unchanged. Any thread may use it. */
#pragma once

#include "source/csv/document.h"

typedef struct CsvMemo CsvMemo;

/* It lasts as long as the arena. */
MUST_CHECK CsvMemo *csv_memo_create(Arena *arena, Error *error);

MUST_CHECK bool csv_memo_recall(CsvMemo *memo, CsvDocument *document, bool *is_known, Error *error);

/* Of a surveyed file. Does nothing when out of memory. */
void csv_memo_remember(CsvMemo *memo, const CsvDocument *document);
