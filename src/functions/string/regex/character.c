#include "functions/string/regex/character.h"

#include "base/utf8.h"

typedef struct CharacterClass {
    const char *name;
    const char *members; /* as they stand between PCRE2's brackets */
    bool is_complement;  /* the class is every other character */
    char escape;
} CharacterClass;

/* As in C.UTF-8, where no-break spaces are punctuation. */
#define BLANKS "\\t \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{205f}\\x{3000}"
#define SPACES BLANKS "\\n-\\r\\x{2028}\\x{2029}"
#define UNPRINTABLE "\\p{Cc}\\p{Cn}\\x{2028}\\x{2029}"

static const CharacterClass classes[] = {
    {"alpha", "A-Za-z\\p{Alphabetic}"},
    {"alnum", REGEX_ALPHANUMERIC},
    {"word", "_" REGEX_ALPHANUMERIC, false, 'w'},
    {"digit", "0-9", false, 'd'},
    {"space", SPACES, false, 's'},
    {"blank", "\\t "},
    {"upper", "A-Z\\p{Uppercase}\\p{Lt}"},
    {"lower", "a-z\\p{Lowercase}\\x{1c5}\\x{1c8}\\x{1cb}\\x{1f2}"},
    {"xdigit", "0-9A-Fa-f"},
    {"ascii", "\\x00-\\x7f"},
    {"cntrl", "\\p{Cc}"},
    {"print", UNPRINTABLE, true},
    {"graph", UNPRINTABLE BLANKS, true},
    {"punct", UNPRINTABLE BLANKS REGEX_ALPHANUMERIC, true},
};

/* A character or a class. */
typedef struct Member {
    uint32_t code_point;
    const CharacterClass *class;
    bool is_complement;
    bool can_bound_range;
} Member;

static const char BAD_ESCAPE[] = "invalid escape \\ sequence";
static const char BAD_RANGE[] = "invalid character range";
static const char OPEN_BRACKET[] = "brackets [] not balanced";

static void write_code_point(Buffer *out, uint32_t code_point) {
    /* PCRE2 refuses what is no character, so an unassigned one stands in. */
    if (code_point >= 0xd800 && code_point <= 0xdfff) code_point = 0xd7ff;
    if (code_point < 0x80 && ascii_is_alpha((int)code_point)) {
        buffer_append_char(out, (char)code_point);
    } else {
        buffer_printf(out, "\\x{%x}", MIN(code_point, 0x10ffffU));
    }
}

void regex_write_literal(RegexReader *reader, uint32_t code_point) { write_code_point(&reader->out, code_point); }

/* Returns how many digits it took. The number stops growing at UINT32_MAX. */
static int take_digits(RegexReader *reader, int base, int most, uint32_t *number) {
    int count = 0;
    for (*number = 0; count < most; count++, reader->at++) {
        int digit = ascii_hex_value(regex_peek(reader));
        if (digit < 0 || digit >= base) break;
        *number = (uint32_t)MIN((uint64_t)*number * (uint64_t)base + (uint64_t)digit, UINT32_MAX);
    }
    return count;
}

/* Several digits that name no group are an octal character. */
int regex_take_back_reference(RegexReader *reader) {
    if (regex_peek(reader) == '0') return 0;
    size_t start = reader->at;
    uint32_t number;
    int digits = take_digits(reader, 10, reader->options.flavor == REGEX_BASIC ? 1 : INT32_MAX, &number);
    if (digits <= 1 || number <= (uint32_t)reader->group_count) return (int)number;
    reader->at = start;
    return 0;
}

static bool read_numeric_escape(RegexReader *reader, char letter, uint32_t *code_point) {
    if (letter == 'x') return take_digits(reader, 16, 255, code_point) > 0 && *code_point < INT32_MAX;
    if (letter == 'u') return take_digits(reader, 16, 4, code_point) == 4;
    if (letter == 'U') return take_digits(reader, 16, 8, code_point) == 8 && *code_point < INT32_MAX;
    reader->at--;
    if (regex_take_back_reference(reader) != 0 || take_digits(reader, 8, 3, code_point) == 0) return false;
    if (*code_point > 0xff) {
        reader->at--;
        *code_point >>= 3;
    }
    return true;
}

static bool read_escape(RegexReader *reader, Member *member, Error *error) {
    static const char letters[] = "abBefnrtv", meanings[] = "\a\b\\\033\f\n\r\t\v";
    char letter = regex_peek(reader);
    if (letter == 0) return regex_error(error, BAD_ESCAPE);
    *member = (Member){.code_point = utf8_next(reader->text, &reader->at), .can_bound_range = true};
    if (reader->options.flavor != REGEX_ADVANCED || !(ascii_is_alpha(letter) || ascii_is_digit(letter))) return true;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (classes[i].escape != ascii_lower(letter)) continue;
        *member = (Member){.class = &classes[i], .is_complement = letter != classes[i].escape};
        return true;
    }
    const char *known = strchr(letters, letter);
    if (known != NULL) {
        member->code_point = (uint32_t)meanings[known - letters];
    } else if (letter == 'c' && regex_peek(reader) != 0) {
        member->code_point = utf8_next(reader->text, &reader->at) & 31;
    } else if (!read_numeric_escape(reader, letter, &member->code_point)) {
        return regex_error(error, BAD_ESCAPE);
    }
    return true;
}

bool regex_translate_escape(RegexReader *reader, Error *error) {
    Member member;
    TRY(read_escape(reader, &member, error));
    if (member.class == NULL) {
        regex_write_literal(reader, member.code_point);
    } else {
        buffer_printf(&reader->out, "[%s%s]", member.is_complement ? "^" : "", member.class->members);
    }
    return true;
}

static bool find_class(const RegexReader *reader, Text name, Member *member, Error *error) {
    if (reader->options.ignores_case && (text_is(name, "upper") || text_is(name, "lower"))) name = text_of("alpha");
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (!text_is(name, classes[i].name)) continue;
        *member = (Member){.class = &classes[i], .is_complement = classes[i].is_complement};
        return true;
    }
    return regex_error(error, "invalid character class");
}

static bool find_collating_element(Text name, Member *member, Error *error) {
    /* POSIX's names, for the runs of ASCII around the letters. A bar joins two names of one character. */
    static const struct {
        char first;
        const char *names;
    } runs[] = {
        {0, "NUL SOH STX ETX EOT ENQ ACK BEL|alert BS|backspace HT|tab LF|newline VT|vertical-tab FF|form-feed "
            "CR|carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4|FS IS3|GS IS2|RS IS1|US space "
            "exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe "
            "left-parenthesis right-parenthesis asterisk plus-sign comma hyphen|hyphen-minus period|full-stop "
            "slash|solidus zero one two three four five six seven eight nine colon semicolon less-than-sign "
            "equals-sign greater-than-sign question-mark commercial-at "},
        {'[', "left-square-bracket backslash|reverse-solidus right-square-bracket circumflex|circumflex-accent "
              "underscore|low-line grave-accent "},
        {'{', "left-brace|left-curly-bracket vertical-line right-brace|right-curly-bracket tilde DEL "},
    };
    size_t at = 0;
    if (name.length > 0) member->code_point = utf8_next(name, &at);
    if (at > 0 && at == name.length) return true;
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        member->code_point = (uint32_t)runs[i].first;
        for (const char *next = runs[i].names; *next != '\0'; member->code_point += *next++ == ' ') {
            Text known = {next, strcspn(next, "| ")};
            if (text_equal(name, known)) return true;
            next += known.length;
        }
    }
    return regex_error(error, "invalid collating element");
}

static bool read_member(RegexReader *reader, Member *member, Error *error) {
    *member = (Member){.can_bound_range = !regex_sees(reader, "[=")};
    if (regex_peek(reader) == 0) return regex_error(error, OPEN_BRACKET);
    if (reader->options.flavor == REGEX_ADVANCED && regex_take(reader, "\\")) return read_escape(reader, member, error);
    if (!regex_take(reader, "[:") && !regex_take(reader, "[.") && !regex_take(reader, "[=")) {
        member->code_point = utf8_next(reader->text, &reader->at);
        return true;
    }
    size_t start = reader->at;
    const char closer[] = {reader->text.data[start - 1], ']', 0};
    for (; !regex_take(reader, closer); reader->at++) {
        if (regex_peek(reader) == 0) return regex_error(error, OPEN_BRACKET);
    }
    Text name = text_slice(reader->text, start, reader->at - 2);
    return closer[0] == ':' ? find_class(reader, name, member, error) : find_collating_element(name, member, error);
}

static bool sees_range(const RegexReader *reader) { return regex_sees(reader, "-") && !regex_sees(reader, "-]"); }

/* A complement cannot stand between PCRE2's brackets, so each becomes an alternative, which ends with a bar. */
static bool read_members(RegexReader *reader, Buffer *listed, Buffer *complements, Error *error) {
    for (bool is_first = true; is_first || !regex_take(reader, "]"); is_first = false) {
        if (!is_first && sees_range(reader)) return regex_error(error, BAD_RANGE);
        Member low, high;
        TRY(read_member(reader, &low, error));
        if (low.class == NULL) {
            write_code_point(listed, low.code_point);
        } else if (low.is_complement) {
            buffer_printf(complements, "[^%s]|", low.class->members);
        } else {
            buffer_append_string(listed, low.class->members);
        }
        if (!low.can_bound_range || !sees_range(reader)) continue;
        reader->at++;
        TRY(read_member(reader, &high, error));
        if (!high.can_bound_range || high.code_point < low.code_point) return regex_error(error, BAD_RANGE);
        buffer_append_char(listed, '-');
        write_code_point(listed, high.code_point);
    }
    return true;
}

static void write_bracket(Buffer *out, Text listed, Text complements, bool is_negated) {
    if (complements.length == 0) {
        buffer_printf(out, "[%s%.*s]", is_negated ? "^" : "", TEXT_ARGS(listed));
        return;
    }
    /* As an assertion, alternatives that overlap leave nothing to backtrack into. */
    buffer_printf(out, "(?:(?%c%.*s", is_negated ? '!' : '=',
                  TEXT_ARGS(text_slice(complements, 0, complements.length - 1)));
    if (listed.length > 0) buffer_printf(out, "|[%.*s]", TEXT_ARGS(listed));
    buffer_append_string(out, ").)");
}

bool regex_translate_bracket(RegexReader *reader, Error *error) {
    bool is_negated = regex_take(reader, "^");
    Buffer listed = {0}, complements = {0};
    if (is_negated && reader->options.stops_at_newline) write_code_point(&listed, '\n');
    bool ok = read_members(reader, &listed, &complements, error) && buffer_check(&listed, error) &&
              buffer_check(&complements, error);
    if (ok) write_bracket(&reader->out, buffer_text(&listed), buffer_text(&complements), is_negated);
    buffer_free(&listed);
    buffer_free(&complements);
    return ok;
}
