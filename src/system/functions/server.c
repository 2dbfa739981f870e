/* system/functions/server.c: the functions that tell about the database as a whole. */
#include "sql/keyword.h"
#include "system/functions/functions.h"
#include "types/container/record.h"

/* PostgreSQL's encodings, by number. */
static const char *const encodings[] = {
    "SQL_ASCII",     "EUC_JP",  "EUC_CN",  "EUC_KR",  "EUC_TW",     "EUC_JIS_2004", "UTF8",
    "MULE_INTERNAL", "LATIN1",  "LATIN2",  "LATIN3",  "LATIN4",     "LATIN5",       "LATIN6",
    "LATIN7",        "LATIN8",  "LATIN9",  "LATIN10", "WIN1256",    "WIN1258",      "WIN866",
    "WIN874",        "KOI8R",   "WIN1251", "WIN1252", "ISO_8859_5", "ISO_8859_6",   "ISO_8859_7",
    "ISO_8859_8",    "WIN1250", "WIN1253", "WIN1254", "WIN1255",    "WIN1257",      "KOI8U",
    "SJIS",          "BIG5",    "GBK",     "UHC",     "GB18030",    "JOHAB",        "SHIFT_JIS_2004",
};

static bool encoding_name(const Call *call, const Value *args, Value *result, Error *error) {
    int64_t number = call->arg_count > 0 ? args[0].integer : ENCODING_UTF8;
    result->text = text_of(number >= 0 && (size_t)number < COUNT_OF(encodings) ? encodings[number] : "");
    return true;
}

static bool encoding_number(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer =
        text_is_folded(args[0].text, "UTF-8") || text_is_folded(args[0].text, "UNICODE") ? ENCODING_UTF8 : -1;
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (text_is_folded(args[0].text, encodings[i])) result->integer = (int64_t)i;
    }
    return true;
}

/* False, 0 or void: Weir has no standby, no storage and no advisory lock to release, and shows no other
 * connection's temporary schema. */
static bool give_zero(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = 0;
    return true;
}

static bool my_temporary_schema(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    TRY(inventory);
    result->integer = inventory->temporary != NULL ? OID_TEMPORARY : 0;
    return true;
}

static bool give_empty(const Call *call, const Value *args, Value *result, Error *error) {
    result->text = text_of("");
    return true;
}

static bool next_keyword(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    static const char *const categories[] = {
        [KEYWORD_UNRESERVED] = "unreserved",
        [KEYWORD_COLUMN_NAME] = "unreserved (cannot be function or type name)",
        [KEYWORD_TYPE_FUNCTION_NAME] = "reserved (can be function or type name)",
        [KEYWORD_RESERVED] = "reserved",
    };
    size_t *next = state;
    while (*next < keyword_count() && keyword_at(*next)->is_weir_only) ++*next;
    if ((*done = *next == keyword_count())) return true;
    const Keyword *keyword = keyword_at((*next)++);
    Value fields[] = {
        value_text(text_of(keyword->word)),
        value_int("UCTR"[keyword->category]),
        value_int(keyword->is_bare_label),
        value_text(text_of(categories[keyword->category])),
        value_text(text_of(keyword->is_bare_label ? "can be bare label" : "requires AS")),
    };
    return record_make(call->function->shape, fields, call->arena, result, error);
}

static const TableOps keyword_ops = {sizeof(size_t), next_keyword};
static const RecordField keyword_fields[] = {
    {"word", {TYPE_TEXT, -1}},    {"catcode", {TYPE_CHAR, -1}},  {"barelabel", {TYPE_BOOL, -1}},
    {"catdesc", {TYPE_TEXT, -1}}, {"baredesc", {TYPE_TEXT, -1}},
};
static const RecordShape keyword_shape = {COUNT_OF(keyword_fields), keyword_fields};

const Function server_functions[] = {
    {"pg_get_keywords", {TYPE_NONE}, TYPE_RECORD, FUNCTION_STABLE, .table = &keyword_ops, .shape = &keyword_shape},
    {"pg_encoding_to_char", {TYPE_INT4}, TYPE_NAME, FUNCTION_STABLE, .row = encoding_name},
    {"pg_char_to_encoding", {TYPE_NAME}, TYPE_INT4, FUNCTION_STABLE, .row = encoding_number},
    {"getdatabaseencoding", {TYPE_NONE}, TYPE_NAME, FUNCTION_STABLE, .row = encoding_name},
    {"pg_client_encoding", {TYPE_NONE}, TYPE_NAME, FUNCTION_STABLE, .row = encoding_name},
    {"pg_is_in_recovery", {TYPE_NONE}, TYPE_BOOL, FUNCTION_STABLE, .row = give_zero},
    {"pg_my_temp_schema", {TYPE_NONE}, TYPE_OID, FUNCTION_STABLE, .row = my_temporary_schema},
    {"pg_is_other_temp_schema", {TYPE_OID}, TYPE_BOOL, FUNCTION_STABLE, .row = give_zero},
    {"pg_database_size", {TYPE_NAME}, TYPE_INT8, FUNCTION_STABLE, .row = give_zero},
    {"pg_database_size", {TYPE_OID}, TYPE_INT8, FUNCTION_STABLE, .row = give_zero},
    {"pg_tablespace_size", {TYPE_NAME}, TYPE_INT8, FUNCTION_STABLE, .row = give_zero},
    {"pg_tablespace_size", {TYPE_OID}, TYPE_INT8, FUNCTION_STABLE, .row = give_zero},
    {"pg_tablespace_location", {TYPE_OID}, TYPE_TEXT, FUNCTION_STABLE, .row = give_empty},
    {"pg_stat_get_numscans", {TYPE_OID}, TYPE_INT8, FUNCTION_STABLE, .row = give_zero},
    {"pg_advisory_unlock_all", {TYPE_NONE}, TYPE_VOID, FUNCTION_VOLATILE, .row = give_zero},
    {0},
};
