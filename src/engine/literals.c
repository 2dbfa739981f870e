/* engine/literals.c: turns the values that a statement compares or stores into parameters. */
#include "engine/literals.h"

#include "base/utf8.h"
#include "sql/lexer.h"

/* So many digits always fit a bigint. */
enum { MOST_DIGITS = 18 };

/* Where a scan of the statement has got to. */
typedef struct Scan {
    Text sql;
    Lexeme earlier, previous, lexeme, next;
    bool is_in_conditions; /* past the select list, whose literals may give a column its type or be grouped by */
    bool is_past_conflict; /* ON CONFLICT finds an index by its literals */
    bool is_in_rows;       /* each outermost parenthesis opens a row of VALUES, or EXECUTE's arguments */
    int depth, list_depth; /* of parentheses; and of the items of such a row or of IN, or 0 */
} Scan;

static TypeId type_of_number(Text digits) {
    if (digits.length > MOST_DIGITS) return TYPE_NONE;
    int64_t value = 0;
    bool has_point = false;
    for (size_t i = 0; i < digits.length; i++) {
        if (digits.data[i] == '.')
            has_point = true;
        else if (ascii_is_digit(digits.data[i]))
            value = value * 10 + (digits.data[i] - '0');
        else
            return TYPE_NONE;
    }
    return has_point ? TYPE_NUMERIC : value <= INT32_MAX ? TYPE_INT4 : TYPE_INT8;
}

/* Takes only plain numbers, and strings that need no decoding. */
static bool take_literal(Text sql, Lexeme lexeme, Literals *out) {
    Text text = lexeme_text(sql, lexeme);
    TypeId type = lexeme.kind == LEXEME_NUMBER ? type_of_number(text) : TYPE_NONE;
    if (lexeme.kind == LEXEME_STRING) {
        text = text_slice(text, 1, text.length - 1);
        bool is_plain = !memchr(text.data, '\'', text.length) && !memchr(text.data, '\\', text.length);
        if (is_plain && utf8_valid_length(text) == text.length) type = TYPE_UNKNOWN;
    }
    if (type == TYPE_NONE || out->count == MOST_LITERALS) return false;
    out->texts[out->count] = text;
    out->types[out->count++] = type;
    return true;
}

static bool is_any(const Scan *scan, Lexeme lexeme, const char *const *words) {
    for (; *words != NULL; words++) {
        if (lexeme_is(scan->sql, lexeme, *words)) return true;
    }
    return false;
}

static bool is_literal(Lexeme lexeme) { return lexeme.kind == LEXEME_NUMBER || lexeme.kind == LEXEME_STRING; }

static void follow_structure(Scan *scan) {
    Text sql = scan->sql;
    Lexeme lexeme = scan->lexeme;
    if (lexeme.kind == LEXEME_WORD) {
        scan->is_in_conditions = scan->is_in_conditions || is_any(scan, lexeme, NAMES("where", "set"));
        scan->is_past_conflict = scan->is_past_conflict || lexeme_is(sql, lexeme, "conflict");
        if (scan->depth == 0 && !lexeme_is(sql, scan->previous, "execute"))
            scan->is_in_rows = lexeme_is(sql, lexeme, "values");
    } else if (lexeme_is(sql, lexeme, "(")) {
        bool opens_row = scan->is_in_rows && scan->depth == 0;
        scan->depth++;
        if (opens_row || (scan->is_in_conditions && lexeme_is(sql, scan->previous, "in")))
            scan->list_depth = scan->depth;
    } else if (lexeme_is(sql, lexeme, ")") && scan->depth-- == scan->list_depth) {
        scan->list_depth = 0;
    }
}

/* A whole item of a list, or the whole of one side of a comparison. Arithmetic and casts are left to be folded. */
static bool is_placed(const Scan *scan) {
    if (scan->is_past_conflict) return false;
    if (scan->list_depth > 0 && scan->depth == scan->list_depth && is_any(scan, scan->previous, NAMES("(", ",")))
        return is_any(scan, scan->next, NAMES(")", ","));
    bool is_bound = is_any(scan, scan->previous, NAMES("between", "and"));
    bool is_compared =
        is_any(scan, scan->previous, NAMES("=", "<", ">", "<=", ">=", "<>", "!=")) && !is_literal(scan->earlier);
    return scan->is_in_conditions && (is_compared || is_bound) &&
           (scan->next.kind == LEXEME_END || scan->next.kind == LEXEME_WORD ||
            is_any(scan, scan->next, NAMES(")", ",", ";")));
}

static bool advance(Scan *scan) {
    scan->earlier = scan->previous;
    scan->previous = scan->lexeme;
    scan->lexeme = scan->next;
    scan->next = lexer_scan(scan->sql, scan->lexeme.end);
    return scan->lexeme.kind != LEXEME_END;
}

static void append_placeholder(Buffer *out, size_t number) {
    buffer_append_string(out, " $");
    if (number >= 10) buffer_append_char(out, (char)('0' + number / 10));
    buffer_append_char(out, (char)('0' + number % 10));
    buffer_append_char(out, ' ');
}

bool literals_extract(Text sql, Arena *arena, Literals *out, Error *error) {
    out->count = 0;
    Scan scan = {sql, .next = lexer_scan(sql, 0)};
    if (!advance(&scan) ||
        !is_any(&scan, scan.lexeme, NAMES("select", "with", "insert", "update", "delete", "execute")))
        return true;
    scan.is_in_rows = lexeme_is(sql, scan.lexeme, "execute");
    Buffer template = {0};
    size_t copied = 0, start = scan.lexeme.start, end = start;
    while (advance(&scan)) {
        Lexeme lexeme = scan.lexeme;
        if (lexeme.kind == LEXEME_PARAMETER) {
            out->count = 0;
            break;
        }
        if (!lexeme_is(sql, lexeme, ";")) end = lexeme.end;
        follow_structure(&scan);
        if (!is_literal(lexeme) || !is_placed(&scan) || !take_literal(sql, lexeme, out)) continue;
        buffer_append(&template, sql.data + copied, lexeme.start - copied);
        append_placeholder(&template, out->count);
        copied = lexeme.end;
    }
    out->trimmed = text_slice(sql, start, end);
    if (out->count > 0) buffer_append(&template, sql.data + copied, sql.length - copied);
    bool ok = out->count == 0 ||
              (buffer_check(&template, error) && arena_copy_text(arena, buffer_text(&template), &out->template, error));
    buffer_free(&template);
    return ok;
}

Value *literals_read(const Literals *literals, const Statement *template, Arena *arena, Error *error) {
    Value *values = arena_array(arena, literals->count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < literals->count; i++) {
        TRY(value_parse(&template->connection->environment, type_of(template->parameters.types[i]), literals->texts[i],
                        arena, &values[i], error));
    }
    return values;
}
