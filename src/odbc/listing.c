/* odbc/listing.c: what the catalog functions share. */
#include "odbc/listing.h"

#include <stdio.h>

#include "odbc/descriptor.h"

static bool add_columns(Statement *statement, const char *columns, Error *error) {
    for (const char *at = columns; *at != '\0'; at += strspn(at, " ")) {
        Text name = {at, strcspn(at, ": ")};
        uint32_t oid = at[name.length] != ':' ? OID_TEXT : at[name.length + 1] == 's' ? OID_INT2 : OID_INT4;
        TRY(descriptor_add_column(&statement->columns, name, oid, -1, error));
        at += strcspn(at, " ");
    }
    return true;
}

/* Under SQL_ATTR_METADATA_ID every argument is an identifier, quoted or folded as in SQL. */
static const char *as_identifier(Arena *arena, const char *argument, bool for_like, Error *error) {
    Text name = text_trim(text_of(argument));
    bool quoted = name.length >= 2 && text_starts_with(name, "\"") && text_ends_with(name, "\"");
    Buffer out = {0};
    for (size_t i = quoted; i < name.length - quoted; i++) {
        char c = name.data[i];
        if (for_like && (c == '%' || c == '_' || c == '\\')) buffer_append_char(&out, '\\');
        buffer_append_char(&out, (char)(quoted ? c : ascii_lower(c)));
        if (quoted && c == '"') i++;
    }
    return buffer_finish_string(&out, arena, error);
}

static bool fill(Statement *statement, const Listing *listing, const StringIn *given, Error *error) {
    Arena *arena = &statement->result.arena;
    const char *arguments[LISTING_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; listing->arguments[i] != '\0'; i++) {
        TRY(odbc_string_read(arena, given[i], &arguments[i], error));
        if (statement->metadata_id && arguments[i] != NULL && listing->arguments[i] != 't')
            TRY(arguments[i] = as_identifier(arena, arguments[i], listing->arguments[i] == 'p', error));
    }
    TRY(add_columns(statement, listing->columns, error));
    return listing->fill == NULL || listing->fill(statement, arguments, error);
}

bool listing_run(Statement *statement, const Listing *listing, const StringIn *arguments, Error *error) {
    TRY(statement_check_closed(statement, error));
    statement_discard(statement);
    if (!fill(statement, listing, arguments, error)) {
        statement_discard(statement);
        return false;
    }
    statement->executed = statement->result.open = statement->result.stored = true;
    statement->row_count = (SQLLEN)statement->result.rows.count;
    return true;
}

bool listing_store(Statement *statement, const char *sql, const char *const *arguments, Error *error) {
    return connection_query(statement->connection, sql, arguments, statement_store_row, statement, error);
}

void listing_add_text(ListingRow *row, const char *text) {
    row->values[row->count++] = text != NULL ? text_of(text) : (Text){0};
}

void listing_add_number(ListingRow *row, int64_t number) {
    char *digits = row->digits[row->count];
    (void)snprintf(digits, sizeof row->digits[0], "%lld", (long long)number);
    listing_add_text(row, digits);
}

void listing_add_number_if(ListingRow *row, bool applies, int64_t number) {
    if (applies)
        listing_add_number(row, number);
    else
        listing_add_text(row, NULL);
}

void listing_add_type(ListingRow *row, const TypeShape *shape) {
    listing_add_number(row, shape->concise_type);
    listing_add_text(row, shape->type->name);
    listing_add_number(row, shape->size);
    listing_add_number(row, shape->octets);
    listing_add_number_if(row, odbc_type_has_digits(shape->type), shape->digits);
}
