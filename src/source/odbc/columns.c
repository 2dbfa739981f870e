/* source/odbc/columns.c: gives each column of a table its type and traits. */
#include <stdlib.h>

#include "source/odbc/catalog.h"
#include "source/odbc/rows.h"
#include "source/settings.h"
#include "types/numeric.h"

/* The fields of SQLColumns, and of a dialect's `odbc columns` query. */
enum {
    COLUMN_NAME = 4,
    COLUMN_TYPE,
    COLUMN_TYPE_NAME,
    COLUMN_SIZE,
    COLUMN_SCALE = 9,
    COLUMN_NULLABLE = 11,
    COLUMN_REMARKS,
    COLUMN_DEFAULT
};
enum { REFINED_NAME = 1, REFINED_TYPE, REFINED_TRAITS };

enum { LONGEST_VARCHAR = 10485760 };

/* An unsigned integer needs the next wider type. */
static TypeId find_type(int64_t sql_type, bool is_unsigned) {
    switch (sql_type) {
    case SQL_BIT: return TYPE_BOOL;
    case SQL_TINYINT: return TYPE_INT2;
    case SQL_SMALLINT: return is_unsigned ? TYPE_INT4 : TYPE_INT2;
    case SQL_INTEGER: return is_unsigned ? TYPE_INT8 : TYPE_INT4;
    case SQL_BIGINT: return is_unsigned ? TYPE_NUMERIC : TYPE_INT8;
    case SQL_REAL: return TYPE_FLOAT4;
    case SQL_FLOAT:
    case SQL_DOUBLE: return TYPE_FLOAT8;
    case SQL_NUMERIC:
    case SQL_DECIMAL: return TYPE_NUMERIC;
    case SQL_CHAR:
    case SQL_WCHAR: return TYPE_BPCHAR;
    case SQL_VARCHAR:
    case SQL_WVARCHAR: return TYPE_VARCHAR;
    case SQL_LONGVARCHAR:
    case SQL_WLONGVARCHAR: return TYPE_TEXT;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return TYPE_BYTEA;
    case SQL_GUID: return TYPE_UUID;
    case SQL_DATE:
    case SQL_TYPE_DATE: return TYPE_DATE;
    case SQL_TIME:
    case SQL_TYPE_TIME: return TYPE_TIME;
    case SQL_TIMESTAMP:
    case SQL_TYPE_TIMESTAMP: return TYPE_TIMESTAMP;
    default: return TYPE_NONE;
    }
}

static Type with_modifier(TypeId id, const List *row) {
    Type type = type_of(id);
    int64_t size = rows_number(row, COLUMN_SIZE, 0), scale = rows_number(row, COLUMN_SCALE, -1);
    if ((id == TYPE_VARCHAR || id == TYPE_BPCHAR) && size > 0 && size <= LONGEST_VARCHAR) {
        type.modifier = length_modifier((int)size);
    } else if (id == TYPE_NUMERIC && size > 0 && size <= NUMERIC_MAX_PRECISION && scale >= 0 && scale <= size) {
        type.modifier = numeric_modifier((int)size, (int)scale);
    }
    return type;
}

static bool read_column(Description *description, const List *row, TableColumn *column) {
    const char *name = rows_field(row, COLUMN_NAME), *declared = rows_field(row, COLUMN_TYPE_NAME);
    *column = (TableColumn){
        .name = name != NULL ? name : "",
        .remote_type = declared != NULL ? declared : "",
        .not_null = rows_number(row, COLUMN_NULLABLE, SQL_NULLABLE) == SQL_NO_NULLS,
        .default_text = rows_field_is(row, COLUMN_DEFAULT, "NULL") ? NULL : rows_field(row, COLUMN_DEFAULT),
        .comment = rows_field(row, COLUMN_REMARKS),
    };
    char *trait = arena_printf(description->arena, description->error, "declared=%s", column->remote_type);
    TRY(list_push_made(description->arena, &column->traits, trait, description->error));
    for (char *at = trait; *at != '\0'; at++) *at = (char)(*at == ' ' ? '_' : ascii_lower(*at));
    column->type = with_modifier(find_type(rows_number(row, COLUMN_TYPE, 0), strstr(trait, "unsigned") != NULL), row);
    return true;
}

/* The type is pg_type's name for it, with any modifier as in "numeric(10,2)". One that Weir lacks is foreign. */
static bool refine_type(Description *description, const char *spelling, Type *out) {
    enum { MOST_NUMBERS = 2 };
    const char *name = arena_string(description->arena, (Text){spelling, strcspn(spelling, "(")}, description->error);
    TRY(name);
    *out = type_of(type_from_name(name));
    int32_t numbers[MOST_NUMBERS];
    size_t count = 0;
    for (char *at = strchr(spelling, '('); at != NULL && count < MOST_NUMBERS && (*at == '(' || *at == ',');) {
        numbers[count++] = (int32_t)strtol(at + 1, &at, 10);
    }
    return count == 0 || out->id == TYPE_NONE ||
           type_make_modifier(type_element(out->id), numbers, count, &out->modifier, description->error);
}

static bool refine(OdbcConnection *connection, Description *description) {
    Table *table = description->table;
    const char *schema = table->remote_schema != NULL ? table->remote_schema : connection->catalog;
    Value names[] = {value_text(text_of(table->name)), value_text(text_of(schema != NULL ? schema : ""))};
    List queries, rows = {0};
    TRY(odbc_dialect_lines(description->source->dialect, "columns", description->arena, &queries, description->error));
    LIST_EACH (const char, sql, queries) {
        const char *marker = strchr(sql, '?');
        size_t count = marker == NULL ? 0 : strchr(marker + 1, '?') == NULL ? 1 : 2;
        TRY(rows_query(connection, sql, names, count, description->arena, &rows, description->error));
    }
    LIST_EACH (const List, row, rows) {
        int position = describe_find_column(table, rows_field(row, REFINED_NAME));
        if (position < 0) continue;
        TableColumn *column = &table->columns[position];
        if (rows_field(row, REFINED_TYPE) != NULL)
            TRY(refine_type(description, rows_field(row, REFINED_TYPE), &column->type));
        TRY(describe_words(description->arena, rows_field(row, REFINED_TRAITS), &column->traits, description->error));
    }
    return true;
}

bool odbc_describe_columns(OdbcConnection *connection, List rows, Description *description) {
    Table *table = description->table;
    TRY(table->columns = arena_array(description->arena, rows.count + 1, sizeof *table->columns, description->error));
    table->column_count = rows.count;
    LIST_EACH (const List, row, rows) TRY(read_column(description, row, &table->columns[row_at]));
    TRY(refine(connection, description));
    for (size_t i = 0; i < table->column_count; i++) {
        TableColumn *column = &table->columns[i];
        bool is_overridden = settings_column_type(description->source, table->name, column->name) != NULL;
        if (column->type.id != TYPE_NONE && !is_overridden) continue;
        column->type = type_of(TYPE_TEXT);
        TRY(describe_trait(description, &column->traits, "type=foreign"));
    }
    return true;
}
