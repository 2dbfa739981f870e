#include "dialect/rewrite.h"

#include "dialect/signature.h"

/* SQLite rejects a pattern of more than 50,000 bytes, and a rewrite may triple its length. */
enum { MOST_PATTERN_BYTES = 16000 };

static const char declined[] = "no entry applies";

bool rewrite_decline(Writer *writer) {
    writer->refusal = declined;
    return false;
}

bool rewrite_was_declined(const Writer *writer) { return writer->refusal == declined; }

/* Each of these turns a constant's text form into other text, and returns whether it applies. */
typedef bool Rewrite(Text text, Buffer *out);

static bool as_is(Text text, Buffer *out) {
    buffer_append_text(out, text);
    return true;
}

static bool as_digits(Text text, Buffer *out) {
    for (size_t i = 0; i < text.length; i++) {
        if (!ascii_is_digit(text.data[i]) && text.data[i] != '.' && (i > 0 || text.data[i] != '-')) return false;
    }
    return text.length > 0 && ascii_is_digit(text.data[text.length - 1]) && as_is(text, out);
}

static bool as_hex(Text bytes, Buffer *out) {
    for (size_t i = 0; i < bytes.length; i++) buffer_printf(out, "%02x", (unsigned char)bytes.data[i]);
    return true;
}

static bool as_trimmed(Text text, Buffer *out) {
    while (text.length > 0 && text.data[text.length - 1] == ' ') text.length--;
    return as_is(text, out);
}

/* Calls `write` for each byte of a LIKE pattern but its escapes. One that ends in an escape is an error to leave local.
 */
static bool map_pattern(Text pattern, bool (*write)(char c, bool is_wildcard, Buffer *out), Buffer *out) {
    if (pattern.length > MOST_PATTERN_BYTES) return false;
    for (size_t i = 0; i < pattern.length; i++) {
        bool is_escaped = pattern.data[i] == '\\';
        if (is_escaped && ++i == pattern.length) return false;
        char c = pattern.data[i];
        TRY(write(c, !is_escaped && (c == '%' || c == '_'), out));
    }
    return true;
}

static bool write_like(char c, bool is_wildcard, Buffer *out) {
    if (!is_wildcard && (c == '%' || c == '_' || c == '\\')) buffer_append_char(out, '\\');
    buffer_append_char(out, c);
    return true;
}

static bool write_like_runs(char c, bool is_wildcard, Buffer *out) {
    return !(is_wildcard && c == '_') && write_like(c, is_wildcard, out);
}

static bool write_like_widened(char c, bool is_wildcard, Buffer *out) {
    return is_wildcard ? write_like('%', true, out) : write_like(c, false, out);
}

static bool write_glob(char c, bool is_wildcard, Buffer *out) {
    if (is_wildcard) {
        buffer_append_char(out, c == '%' ? '*' : '?');
    } else {
        buffer_printf(out, c == '*' || c == '?' || c == '[' ? "[%c]" : "%c", c);
    }
    return true;
}

static bool as_like(Text text, Buffer *out) { return map_pattern(text, write_like, out); }
static bool as_like_runs(Text text, Buffer *out) { return map_pattern(text, write_like_runs, out); }
static bool as_like_widened(Text text, Buffer *out) { return map_pattern(text, write_like_widened, out); }

/* GLOB takes U+FFFD, U+FFFE and U+FFFF for one character. */
static bool as_glob(Text text, Buffer *out) {
    return (text.length == 0 || memmem(text.data, text.length, "\xEF\xBF", 2) == NULL) &&
           map_pattern(text, write_glob, out);
}

static bool as_like_prefix(Text text, Buffer *out) {
    for (size_t i = 0; i < text.length; i++) write_like(text.data[i], false, out);
    return text.length <= MOST_PATTERN_BYTES && write_like('%', true, out);
}

static bool as_glob_prefix(Text text, Buffer *out) {
    for (size_t i = 0; i < text.length; i++) write_glob(text.data[i], false, out);
    return text.length <= MOST_PATTERN_BYTES && write_glob('%', true, out);
}

static const struct {
    const char *name;
    Rewrite *rewrite;
} constant_rewrites[] = {
    {"text", as_is},
    {"digits", as_digits},
    {"hex", as_hex},
    {"trimmed", as_trimmed},
    {"like", as_like},
    {"like_runs", as_like_runs},
    {"like_widened", as_like_widened},
    {"like_prefix", as_like_prefix},
    {"glob", as_glob},
    {"glob_prefix", as_glob_prefix},
};

static Rewrite *find_rewrite(const char *name) {
    for (size_t i = 0; i < COUNT_OF(constant_rewrites); i++) {
        if (string_equal(name, constant_rewrites[i].name)) return constant_rewrites[i].rewrite;
    }
    return NULL;
}

bool rewrite_exists(const char *name) {
    return string_equal(name, "bare") || string_equal(name, "approximate") || string_equal(name, "weir_type") ||
           find_rewrite(name) != NULL;
}

/* Sources are set to PostgreSQL's default styles, whatever the session's are. */
static bool format_constant(const Term *term, Rewrite *rewrite, Buffer *out, Error *error) {
    const Value *value = term_constant(term);
    TypeId type = term->type.id;
    if (rewrite == as_hex && type == TYPE_BYTEA) return as_is(value->text, out);
    if (rewrite == as_digits && type == TYPE_BOOL) return as_is(text_of(value->integer ? "1" : "0"), out);
    Environment defaults = {0};
    bool ok = value_format(&defaults, type, value, out, error);
    environment_free(&defaults);
    return ok;
}

static const Sql *write_constant(Writer *writer, const Term *term, Rewrite *rewrite) {
    if (term_constant(term) == NULL || term_constant(term)->is_null) TRY(rewrite_decline(writer));
    Error *error = writer->builder->error;
    Buffer plain = {0}, rewritten = {0};
    Composer composer = {writer};
    composer.has_failed = !format_constant(term, rewrite, &plain, error) || !buffer_check(&plain, error) ||
                          !(rewrite(buffer_text(&plain), &rewritten) || rewrite_decline(writer)) ||
                          !buffer_check(&rewritten, error);
    Text text = buffer_text(&rewritten);
    if (rewrite == as_digits) {
        buffer_append_text(&composer.buffer, text);
    } else if (!composer.has_failed) {
        compose_string(&composer, text);
    }
    bool is_negative = rewrite == as_digits && text_starts_with(text, "-");
    buffer_free(&plain);
    buffer_free(&rewritten);
    return compose_finish(&composer, !is_negative);
}

const Sql *rewrite_write(Writer *writer, const Term *term, const char *name) {
    Rewrite *rewrite = find_rewrite(name);
    if (rewrite != NULL) return write_constant(writer, term, rewrite);
    if (string_equal(name, "weir_type")) {
        Composer composer = {writer};
        compose_text(&composer, "'");
        signature_write_type(term->type, &composer.buffer);
        compose_text(&composer, "'");
        return compose_finish(&composer, true);
    }
    const Sql *sql = string_equal(name, "bare") ? term->bare : term->approximate;
    if (sql == NULL) rewrite_decline(writer);
    return sql;
}
