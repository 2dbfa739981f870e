/* api/arrow_export.c: a query's rows as an Arrow stream. */
#include <errno.h>
#include <stdio.h>

#include "api/handles.h"
#include "base/memory.h"
#include "types/datetime/timestamp.h"
#include "types/numeric.h"

enum { ARRAY_ROWS = 8192, ARRAY_BYTES = 8 << 20, MOST_DECIMAL_DIGITS = 38, FORMAT_SIZE = 16 };

/* How a type is laid out. A width of 0 is a bit for each boolean, or else offsets into bytes. */
typedef struct Layout {
    TypeId type;
    const char *format;
    size_t width;
} Layout;

static const Layout layouts[] = {
    {TYPE_BOOL, "b", 0},        {TYPE_INT2, "s", 2},   {TYPE_INT4, "i", 4},         {TYPE_INT8, "l", 8},
    {TYPE_FLOAT4, "f", 4},      {TYPE_FLOAT8, "g", 8}, {TYPE_NUMERIC, "d", 16},     {TYPE_BYTEA, "z", 0},
    {TYPE_DATE, "tdD", 4},      {TYPE_TIME, "ttu", 8}, {TYPE_TIMESTAMP, "tsu:", 8}, {TYPE_TIMESTAMPTZ, "tsu:UTC", 8},
    {TYPE_INTERVAL, "tin", 16},
};

static const Layout *layout_of(Type type) {
    static const Layout as_text = {TYPE_TEXT, "u", 0};
    if (type.id == TYPE_NUMERIC) {
        int precision = type.modifier < 0 ? 0 : numeric_modifier_precision(type.modifier);
        int scale = type.modifier < 0 ? -1 : numeric_modifier_scale(type.modifier);
        if (precision > MOST_DECIMAL_DIGITS || scale < 0 || scale > precision) return &as_text;
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i].type == type.id) return &layouts[i];
    }
    return &as_text;
}

/* ---- Schemas ----
 * A consumer may move a child out of its parent, so each schema and array owns its own memory. */

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release != NULL) schema->children[i]->release(schema->children[i]);
    }
    arena_free(schema->private_data);
    free(schema->private_data);
    schema->release = NULL;
}

/* Once it has a `release`, it is to be released even on failure. */
static bool make_schema(struct ArrowSchema *out, const char *format, const char *name, size_t children, Error *error) {
    Arena *arena = memory_alloc(1, sizeof *arena, error);
    TRY(arena);
    *out = (struct ArrowSchema){.flags = ARROW_FLAG_NULLABLE, .release = release_schema, .private_data = arena};
    TRY((out->format = arena_strdup(arena, format, error)) && (out->name = arena_strdup(arena, name, error)));
    TRY(out->children = arena_array(arena, children, sizeof(struct ArrowSchema *), error));
    for (; (size_t)out->n_children < children; out->n_children++)
        TRY(out->children[out->n_children] = arena_alloc(arena, sizeof(struct ArrowSchema), error));
    return true;
}

static bool export_schema(const weir_stmt *stmt, struct ArrowSchema *out, Error *error) {
    TRY(make_schema(out, "+s", "", stmt->outputs.count, error));
    out->flags = 0;
    LIST_EACH (const Output, output, stmt->outputs) {
        const Layout *layout = layout_of(output->type);
        char decimal[FORMAT_SIZE];
        if (layout->type == TYPE_NUMERIC)
            (void)snprintf(decimal, sizeof decimal, "d:%d,%d", numeric_modifier_precision(output->type.modifier),
                           numeric_modifier_scale(output->type.modifier));
        TRY(make_schema(out->children[output_at], layout->type == TYPE_NUMERIC ? decimal : layout->format, output->name,
                        0, error));
    }
    return true;
}

/* ---- Arrays ---- */

enum { VALIDITY, VALUES, BYTES, BUFFER_COUNT };

typedef struct ArrayMemory {
    const Layout *layout;
    Buffer buffers[BUFFER_COUNT];
    const void *pointers[BUFFER_COUNT];
    Arena children;
} ArrayMemory;

static void release_array(struct ArrowArray *array) {
    ArrayMemory *memory = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++) {
        if (array->children[i]->release != NULL) array->children[i]->release(array->children[i]);
    }
    for (size_t i = 0; i < BUFFER_COUNT; i++) buffer_free(&memory->buffers[i]);
    arena_free(&memory->children);
    free(memory);
    array->release = NULL;
}

static bool has_offsets(const Layout *layout) { return layout->width == 0 && layout->type != TYPE_BOOL; }

/* A NULL layout makes a struct. */
static bool make_array(struct ArrowArray *out, const Layout *layout, size_t children, Error *error) {
    ArrayMemory *memory = memory_alloc(1, sizeof *memory, error);
    TRY(memory);
    memory->layout = layout;
    *out = (struct ArrowArray){
        .n_buffers = 1, .buffers = memory->pointers, .release = release_array, .private_data = memory};
    if (layout != NULL) {
        out->n_buffers = has_offsets(layout) ? 3 : 2;
        if (has_offsets(layout)) buffer_append(&memory->buffers[VALUES], &(int32_t){0}, sizeof(int32_t));
        return true;
    }
    TRY(out->children = arena_array(&memory->children, children, sizeof(struct ArrowArray *), error));
    for (; (size_t)out->n_children < children; out->n_children++)
        TRY(out->children[out->n_children] = arena_alloc(&memory->children, sizeof(struct ArrowArray), error));
    return true;
}

static void append_bit(Buffer *bits, int64_t index, bool bit) {
    if (index % 8 == 0) buffer_append_char(bits, 0);
    if (bit && bits->failure == NULL) ((unsigned char *)bits->data)[index / 8] |= (unsigned char)(1U << index % 8);
}

typedef union Cell {
    int16_t int16;
    int32_t int32;
    int64_t int64;
    float float32;
    Int128 decimal;
    struct {
        int32_t months, days;
        int64_t nanos;
    } interval;
} Cell;

/* False for a value that Arrow's type cannot hold. */
static bool make_cell(Type type, const Value *value, Cell *out) {
    switch (type.id) {
    case TYPE_INT2: out->int16 = (int16_t)value->integer; return true;
    case TYPE_INT4: out->int32 = (int32_t)value->integer; return true;
    case TYPE_FLOAT4: out->float32 = (float)value->real; return true;
    case TYPE_NUMERIC: return numeric_to_int128(&value->numeric, numeric_modifier_scale(type.modifier), &out->decimal);
    case TYPE_DATE:
        return date_is_finite(value->integer) &&
               !__builtin_sub_overflow(value->integer, (int)UNIX_EPOCH_DAYS, &out->int32);
    case TYPE_TIME: out->int64 = value->integer; return value->integer < MICROS_PER_DAY;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return timestamp_is_finite(value->integer) &&
               !__builtin_sub_overflow(value->integer, UNIX_EPOCH_MICROS, &out->int64);
    case TYPE_INTERVAL:
        out->interval.months = value->interval.months;
        out->interval.days = value->interval.days;
        return !__builtin_mul_overflow(value->interval.micros, 1000, &out->interval.nanos);
    default: memcpy(out, value, sizeof out->int64); return true;
    }
}

static bool append_value(weir_stmt *stmt, size_t column, struct ArrowArray *array, size_t *size, Error *error) {
    ArrayMemory *memory = array->private_data;
    const Layout *layout = memory->layout;
    Buffer *values = &memory->buffers[VALUES], *bytes = &memory->buffers[BYTES];
    Value value = {.is_null = weir_column_is_null(stmt, (int)column)};
    if (!value.is_null && layout->type != TYPE_TEXT)
        TRY(api_batch_value(stmt, column, stmt->batch_position, &value, error));
    append_bit(&memory->buffers[VALIDITY], array->length, !value.is_null);
    if (layout->type == TYPE_BOOL) {
        append_bit(values, array->length, value.integer != 0);
    } else if (has_offsets(layout)) {
        size_t before = bytes->length;
        if (!value.is_null && layout->type == TYPE_TEXT)
            TRY(api_batch_text(stmt, column, stmt->batch_position, bytes, error));
        if (!value.is_null && layout->type == TYPE_BYTEA) buffer_append_text(bytes, value.text);
        buffer_append(values, &(int32_t){(int32_t)bytes->length}, sizeof(int32_t));
        *size += bytes->length - before;
    } else {
        Cell cell = {.decimal = 0};
        const Output *output = api_output(stmt, column);
        if (!value.is_null && !make_cell(output->type, &value, &cell))
            return error_set(error, layout->type == TYPE_NUMERIC ? SQLSTATE_OUT_OF_RANGE : SQLSTATE_DATETIME_OVERFLOW,
                             "column \"%s\" has a %s that Arrow cannot hold", output->name, type_name(output->type.id));
        buffer_append(values, &cell, layout->width);
    }
    array->null_count += value.is_null;
    array->length++;
    return true;
}

static bool finish_array(struct ArrowArray *array, Error *error) {
    ArrayMemory *memory = array->private_data;
    for (int64_t i = 0; i < array->n_buffers; i++) TRY(memory->pointers[i] = buffer_string(&memory->buffers[i], error));
    return true;
}

/* ---- The stream ---- */

typedef struct Export {
    weir_stmt *stmt; /* on the first row that is not yet in an array */
    bool has_failed;
    Error error;
} Export;

static bool export_rows(weir_stmt *stmt, struct ArrowArray *out, Error *error) {
    TRY(make_array(out, NULL, stmt->outputs.count, error));
    LIST_EACH (const Output, output, stmt->outputs)
        TRY(make_array(out->children[output_at], layout_of(output->type), 0, error));
    for (size_t size = 0; stmt->state == STEP_ON_ROW && out->length < ARRAY_ROWS && size < ARRAY_BYTES; out->length++) {
        for (size_t i = 0; i < stmt->outputs.count; i++) TRY(append_value(stmt, i, out->children[i], &size, error));
        TRY(weir_step(stmt) != WEIR_ERROR);
    }
    for (int64_t i = 0; i < out->n_children; i++) TRY(finish_array(out->children[i], error));
    return true;
}

static bool is_usable(Export *export) {
    if (!export->has_failed && !api_is_open(export->stmt)) {
        error_write(&export->error, 0, SQLSTATE_CONNECTION_DOES_NOT_EXIST, "the stream's connection is closed");
        export->has_failed = true;
    }
    return !export->has_failed;
}

static int fail(Export *export) {
    weir_conn *conn = export->stmt->owner;
    if (export->stmt->state != STEP_FAILED) {
        weir_reset(export->stmt);
        api_fail(conn, NULL);
    }
    export->error = conn->error;
    export->has_failed = true;
    return error_is(&export->error, SQLSTATE_OUT_OF_MEMORY) ? ENOMEM : EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    Export *export = stream->private_data;
    out->release = NULL;
    if (!is_usable(export)) return EIO;
    if (export_schema(export->stmt, out, &export->stmt->owner->error)) return 0;
    if (out->release != NULL) out->release(out);
    return fail(export);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    Export *export = stream->private_data;
    out->release = NULL;
    if (!is_usable(export)) return EIO;
    if (export->stmt->state == STEP_DONE || export_rows(export->stmt, out, &export->stmt->owner->error)) return 0;
    if (out->release != NULL) out->release(out);
    return fail(export);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const Export *export = stream->private_data;
    return export->has_failed ? export->error.message : NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    weir_finalize(((Export *)stream->private_data)->stmt);
    free(stream->private_data);
    stream->release = NULL;
}

int weir_query_arrow(weir_conn *conn, const char *sql, struct ArrowArrayStream *out) {
    if (out != NULL) *out = (struct ArrowArrayStream){0};
    if (!api_start(conn)) return WEIR_ERROR;
    if (out == NULL) return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the place for the stream is NULL");
    Export *export = memory_alloc(1, sizeof *export, &conn->error);
    if (export == NULL) return api_fail(conn, NULL);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, export};
    if (weir_prepare(conn, sql, &export->stmt) == WEIR_OK && weir_step(export->stmt) != WEIR_ERROR) return WEIR_OK;
    release_stream(out);
    return WEIR_ERROR;
}
