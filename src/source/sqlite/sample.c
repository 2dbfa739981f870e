#include "source/sqlite/sample.h"

#include "base/hash.h"
#include "source/sqlite/convert.h"
#include "source/statistics.h"

enum { MOST_ROWS = 200, MOST_COLUMNS = 64, LONGEST_VALUE = 256, MOST_BYTES = 1 << 20 };

typedef struct Sampler {
    SqliteConnection *connection;
    Description *description;
    Arena scratch;
    size_t column_count, row_count, bytes;
    Value *values[MOST_COLUMNS]; /* NULL for a column that is left out */
} Sampler;

static bool is_worth_sampling(const TableColumn *column) {
    return column->type.id != TYPE_BYTEA && type_is_comparable(column->type) &&
           !traits_have(column->traits, "generated");
}

static sqlite3_stmt *prepare(Sampler *sampler, Buffer *sql) {
    Error *error = sampler->description->error;
    const char *text = buffer_finish_string(sql, &sampler->scratch, error);
    return text == NULL ? NULL : sqlite_prepare(sampler->connection, text, &sampler->scratch, error);
}

/* It gives the rowid, then the columns, of the first row from a rowid on. */
static sqlite3_stmt *prepare_seek(Sampler *sampler) {
    const Table *table = sampler->description->table;
    Buffer sql = {0};
    buffer_append_string(&sql, "SELECT _rowid_");
    for (size_t i = 0; i < sampler->column_count; i++) {
        buffer_append_string(&sql, sampler->values[i] != NULL ? ", " : ", NULL");
        if (sampler->values[i] != NULL) buffer_append_quoted(&sql, text_of(table->columns[i].name), '"');
    }
    buffer_append_string(&sql, " FROM ");
    buffer_append_quoted(&sql, text_of(table->name), '"');
    buffer_append_string(&sql, " WHERE _rowid_ >= ?1 ORDER BY _rowid_ LIMIT 1");
    return prepare(sampler, &sql);
}

/* The statement stays on its row, so that the file is locked once for all the seeks. */
static sqlite3_stmt *find_rowid_span(Sampler *sampler) {
    Buffer sql = {0};
    for (size_t i = 0; i < 2; i++) {
        buffer_append_string(&sql, i == 0 ? "SELECT (SELECT min(_rowid_) FROM " : "), (SELECT max(_rowid_) FROM ");
        buffer_append_quoted(&sql, text_of(sampler->description->table->name), '"');
    }
    buffer_append_char(&sql, ')');
    sqlite3_stmt *span = prepare(sampler, &sql);
    TRY(span && (sqlite3_step(span) == SQLITE_ROW || sqlite_failed(sampler->connection, sampler->description->error)));
    return span;
}

/* A column with long values is left out, and so is one with a value that does not fit its type. */
static bool read_row(Sampler *sampler, sqlite3_stmt *row) {
    const Table *table = sampler->description->table;
    Error *error = sampler->description->error;
    for (size_t i = 0; i < sampler->column_count; i++) {
        int kind = sqlite3_column_type(row, (int)i + 1);
        size_t bytes = kind == SQLITE_TEXT || kind == SQLITE_BLOB ? (size_t)sqlite3_column_bytes(row, (int)i + 1) : 0;
        sampler->bytes += bytes;
        if (bytes > LONGEST_VALUE) sampler->values[i] = NULL;
        if (sampler->values[i] == NULL) continue;
        SqliteTarget target = {table->columns[i].type, table->name, table->columns[i].name};
        Value *value = &sampler->values[i][sampler->row_count];
        Error misfit;
        if (sqlite_value_read(&target, sqlite3_column_value(row, (int)i + 1), &sampler->scratch, value, &misfit))
            continue;
        if (!error_is(&misfit, "22")) return (*error = misfit, error_failed());
        sampler->values[i] = NULL;
    }
    sampler->row_count++;
    return true;
}

/* One row from each stretch of rowids, at no fixed place in it, as the values may repeat with some period. */
static bool read_rows(Sampler *sampler) {
    sqlite3_stmt *span = find_rowid_span(sampler), *seek = span != NULL ? prepare_seek(sampler) : NULL;
    TRY(seek);
    int64_t least = sqlite3_column_int64(span, 0), greatest = sqlite3_column_int64(span, 1), next = least;
    bool takes_all = sampler->description->table->rows <= MOST_ROWS;
    uint64_t stretch = takes_all ? 0 : ((uint64_t)greatest - (uint64_t)least) / MOST_ROWS;
    for (uint64_t i = 0; i < MOST_ROWS && sampler->bytes < MOST_BYTES; i++) {
        uint64_t offset = stretch == 0 ? 0 : i * stretch + hash_combine(i, stretch) % stretch;
        sqlite3_reset(seek);
        sqlite3_bind_int64(seek, 1, MAX(next, (int64_t)((uint64_t)least + offset)));
        int code = sqlite3_step(seek);
        if (code != SQLITE_ROW)
            return code == SQLITE_DONE || sqlite_failed(sampler->connection, sampler->description->error);
        TRY(read_row(sampler, seek));
        if (__builtin_add_overflow(sqlite3_column_int64(seek, 0), 1, &next)) break;
    }
    return true;
}

static bool sample(Sampler *sampler) {
    Description *description = sampler->description;
    TableColumn *columns = description->table->columns;
    for (size_t i = 0; i < sampler->column_count; i++) {
        if (!is_worth_sampling(&columns[i])) continue;
        TRY(sampler->values[i] = arena_array(&sampler->scratch, MOST_ROWS, sizeof(Value), description->error));
    }
    TRY(read_rows(sampler));
    for (size_t i = 0; i < sampler->column_count; i++) {
        if (sampler->values[i] != NULL)
            TRY(statistics_from_sample(description, &columns[i], sampler->values[i], sampler->row_count));
    }
    return true;
}

bool sqlite_sample_columns(SqliteConnection *connection, Description *description) {
    Sampler sampler = {connection, description, .column_count = MIN(description->table->column_count, MOST_COLUMNS)};
    bool ok = sample(&sampler);
    arena_free(&sampler.scratch);
    return ok;
}
