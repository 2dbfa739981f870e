/* api/arrow_export.c: a query's rows as an Arrow stream. */
#include <errno.h>
#include <stdio.h>

#include "api/handles.h"
#include "base/memory.h"
#include "types/container/array.h"
#include "types/datetime/timestamp.h"
#include "types/numeric.h"

enum { ARRAY_ROWS = 8192, ARRAY_BYTES = 8 << 20, MOST_DECIMAL_DIGITS = 38, FORMAT_SIZE = 16 };

/* How a type is laid out. A width of 0 is a bit for each boolean, or else offsets: into bytes, or a list's items. */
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

static const Layout as_list = {TYPE_ANYARRAY, "+l", 0};

static Type element_of(Type array) { return (Type){type_element(array.id), array.modifier, array.shape}; }

static const Layout *layout_of(Type type) {
    static const Layout as_text = {TYPE_TEXT, "u", 0};
    /* In remote mode an array is read from its text, which cannot be done for records and the catalog's types. */
    if (type_is_array(type.id)) return type_element(type.id) <= TYPE_OID ? &as_list : &as_text;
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

static bool export_type(Type type, const char *name, struct ArrowSchema *out, Error *error) {
    const Layout *layout = layout_of(type);
    char decimal[FORMAT_SIZE];
    if (layout->type == TYPE_NUMERIC)
        (void)snprintf(decimal, sizeof decimal, "d:%d,%d", numeric_modifier_precision(type.modifier),
                       numeric_modifier_scale(type.modifier));
    TRY(make_schema(out, layout->type == TYPE_NUMERIC ? decimal : layout->format, name, layout == &as_list, error));
    return layout != &as_list || export_type(element_of(type), "item", out->children[0], error);
}

static bool export_schema(const weir_stmt *stmt, struct ArrowSchema *out, Error *error) {
    TRY(make_schema(out, "+s", "", stmt->outputs.count, error));
    out->flags = 0;
    LIST_EACH (const Output, output, stmt->outputs)
        TRY(export_type(output->type, output->name, out->children[output_at], error));
    return true;
}

/* ---- Arrays ---- */

enum { VALIDITY, VALUES, BYTES, BUFFER_COUNT };

typedef struct ArrayMemory {
    Type type;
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

static bool make_array(struct ArrowArray *out, size_t children, Error *error) {
    ArrayMemory *memory = memory_alloc(1, sizeof *memory, error);
    TRY(memory);
    *out = (struct ArrowArray){
        .n_buffers = 1, .buffers = memory->pointers, .release = release_array, .private_data = memory};
    if (children == 0) return true;
    TRY(out->children = arena_array(&memory->children, children, sizeof(struct ArrowArray *), error));
    for (; (size_t)out->n_children < children; out->n_children++)
        TRY(out->children[out->n_children] = arena_alloc(&memory->children, sizeof(struct ArrowArray), error));
    return true;
}

static bool make_column(struct ArrowArray *out, Type type, Error *error) {
    const Layout *layout = layout_of(type);
    TRY(make_array(out, layout == &as_list, error));
    ArrayMemory *memory = out->private_data;
    memory->type = type;
    memory->layout = layout;
    out->n_buffers = has_offsets(layout) && layout != &as_list ? 3 : 2;
    if (has_offsets(layout)) buffer_append(&memory->buffers[VALUES], &(int32_t){0}, sizeof(int32_t));
    return layout != &as_list || make_column(out->children[0], element_of(type), error);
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

typedef struct Appending {
    weir_stmt *stmt;
    size_t column;
    size_t size; /* of what has been appended beyond a cell for each row and column */
} Appending;

static bool append_value(Appending *to, struct ArrowArray *array, TypeId type, const Value *value, Error *error);

static bool append_items(Appending *to, struct ArrowArray *items, Text bytes, Error *error) {
    Array array = array_open(bytes);
    if (array.bounds.dimensions > 1) {
        error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "column \"%s\" has an array of %d dimensions, and a list has one",
                    api_output(to->stmt, to->column)->name, array.bounds.dimensions);
        error_write_hint(error, "Cast the column to text, or use to_jsonb.");
        return false;
    }
    to->size += array.count * sizeof(Cell);
    for (size_t i = 0; i < array.count; i++) {
        Value item = array_get(&array, i);
        TRY(append_value(to, items, array.element, &item, error));
    }
    return true;
}

static bool append_varying(Appending *to, struct ArrowArray *array, TypeId type, const Value *value, Error *error) {
    ArrayMemory *memory = array->private_data;
    Buffer *bytes = &memory->buffers[BYTES];
    size_t before = bytes->length;
    if (!value->is_null && memory->layout == &as_list) TRY(append_items(to, array->children[0], value->text, error));
    if (!value->is_null && memory->layout->type == TYPE_BYTEA) buffer_append_text(bytes, value->text);
    if (!value->is_null && memory->layout->type == TYPE_TEXT)
        TRY(value_format(&to->stmt->owner->connection->environment, type, value, bytes, error));
    to->size += bytes->length - before;
    int32_t end = memory->layout == &as_list ? (int32_t)array->children[0]->length : (int32_t)bytes->length;
    buffer_append(&memory->buffers[VALUES], &end, sizeof end);
    return true;
}

/* `type` is the array's own, or text for a value that has been formatted already. */
static bool append_value(Appending *to, struct ArrowArray *array, TypeId type, const Value *value, Error *error) {
    ArrayMemory *memory = array->private_data;
    const Layout *layout = memory->layout;
    append_bit(&memory->buffers[VALIDITY], array->length, !value->is_null);
    if (layout->type == TYPE_BOOL) {
        append_bit(&memory->buffers[VALUES], array->length, !value->is_null && value->integer != 0);
    } else if (has_offsets(layout)) {
        TRY(append_varying(to, array, type, value, error));
    } else {
        Cell cell = {.decimal = 0};
        if (!value->is_null && !make_cell(memory->type, value, &cell))
            return error_set(error, layout->type == TYPE_NUMERIC ? SQLSTATE_OUT_OF_RANGE : SQLSTATE_DATETIME_OVERFLOW,
                             "column \"%s\" has a %s that Arrow cannot hold", api_output(to->stmt, to->column)->name,
                             type_name(type));
        buffer_append(&memory->buffers[VALUES], &cell, layout->width);
    }
    array->null_count += value->is_null;
    array->length++;
    return true;
}

static bool append_column(Appending *to, struct ArrowArray *array, Error *error) {
    const ArrayMemory *memory = array->private_data;
    Value value;
    TypeId type = memory->type.id;
    if (memory->layout->type == TYPE_TEXT)
        value = api_held_value(to->stmt, to->column, &type);
    else
        TRY(api_typed_value(to->stmt, to->column, &value, error));
    return append_value(to, array, type, &value, error);
}

static bool finish_array(struct ArrowArray *array, Error *error) {
    ArrayMemory *memory = array->private_data;
    for (int64_t i = 0; i < array->n_buffers; i++) TRY(memory->pointers[i] = buffer_string(&memory->buffers[i], error));
    return array->n_children == 0 || finish_array(array->children[0], error);
}

/* ---- The stream ---- */

typedef struct Export {
    weir_stmt *stmt; /* on the first row that is not yet in an array */
    bool has_failed;
    Error error;
} Export;

typedef struct Rows {
    weir_stmt *stmt;
    struct ArrowArray *out;
} Rows;

static bool export_rows(void *context, Error *error) {
    weir_stmt *stmt = ((Rows *)context)->stmt;
    struct ArrowArray *out = ((Rows *)context)->out;
    TRY(make_array(out, stmt->outputs.count, error));
    LIST_EACH (const Output, output, stmt->outputs) TRY(make_column(out->children[output_at], output->type, error));
    Appending to = {stmt};
    for (; stmt->state == STEP_ON_ROW && out->length < ARRAY_ROWS && to.size < ARRAY_BYTES; out->length++) {
        for (to.column = 0; to.column < stmt->outputs.count; to.column++)
            TRY(append_column(&to, out->children[to.column], error));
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
    weir_conn *conn = export->stmt->owner;
    if (export->stmt->state == STEP_DONE ||
        spare_stack_run(&conn->stack, export_rows, &(Rows){export->stmt, out}, &conn->error))
        return 0;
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
