#include "source/postgres/statistics.h"

#include "plan/summary.h"
#include "types/container/array.h"

enum { FIELD_NULL_SHARE, FIELD_CORRELATION, FIELD_COMMON, FIELD_SHARES, FIELD_BOUNDS };

/* A table may keep ten thousand for each column. */
enum { MOST_VALUES = 256 };

typedef struct Reader {
    CatalogRow row;
    int first_field;
    Environment defaults;
    Arena *arena, scratch;
    Error error;
} Reader;

static bool read_field(Reader *reader, int field, TypeId type, Value *out) {
    const char *text = row_text_or_null(reader->row, reader->first_field + field);
    *out = (Value){.is_null = text == NULL};
    return text == NULL ||
           value_parse(&reader->defaults, type_of(type), text_of(text), &reader->scratch, out, &reader->error);
}

/* Of a long array it keeps the first elements, or else with `spreads` some from all over. */
static bool read_array(Reader *reader, int field, TypeId type, bool spreads, const Value **out, size_t *count) {
    Value whole;
    TRY(read_field(reader, field, ARRAY_OF(type), &whole));
    if (whole.is_null) return true;
    Array array = array_open(whole.text);
    if (array.has_nulls) return true;
    *count = MIN(array.count, MOST_VALUES);
    Value *values = arena_array(reader->arena, *count, sizeof *values, &reader->error);
    TRY(*out = values);
    for (size_t i = 0; i < *count; i++) {
        values[i] = array_get(&array, spreads && i > 0 ? i * (array.count - 1) / (*count - 1) : i);
        TRY(value_keep(type, reader->arena, &values[i], &reader->error));
    }
    return true;
}

static bool read_summary(Reader *reader, TableColumn *column) {
    ColumnSummary *summary = arena_alloc(reader->arena, sizeof *summary, &reader->error);
    Value nulls, correlation;
    const Value *shares = NULL;
    size_t share_count = 0;
    TRY(summary && read_field(reader, FIELD_NULL_SHARE, TYPE_FLOAT8, &nulls) &&
        read_field(reader, FIELD_CORRELATION, TYPE_FLOAT8, &correlation));
    TRY(read_array(reader, FIELD_COMMON, column->type.id, false, &summary->common, &summary->common_count) &&
        read_array(reader, FIELD_SHARES, TYPE_FLOAT8, false, &shares, &share_count) &&
        read_array(reader, FIELD_BOUNDS, column->type.id, true, &summary->bounds, &summary->bound_count));
    summary->common_count = MIN(summary->common_count, share_count);
    double *plain = arena_array(reader->arena, summary->common_count + 1, sizeof *plain, &reader->error);
    TRY(summary->shares = plain);
    for (size_t i = 0; i < summary->common_count; i++) plain[i] = shares[i].real;
    summary->null_share = nulls.real;
    summary->correlation = correlation.real;
    column->summary = summary;
    return true;
}

bool postgres_read_summary(Description *description, CatalogRow row, int first_field, TableColumn *column) {
    if (row_text_or_null(row, first_field + FIELD_NULL_SHARE) == NULL) return true;
    if (type_is_array(column->type.id) || !type_is_comparable(column->type)) return true;
    Reader reader = {row, first_field, .arena = description->arena};
    bool ok = read_summary(&reader, column) || !error_is(&reader.error, "53");
    if (!ok) *description->error = reader.error;
    environment_free(&reader.defaults);
    arena_free(&reader.scratch);
    return ok;
}
