/* functions/string/regex/functions.c: the operators and functions of regular expressions. */
#include "functions/string/regex/regex.h"
#include "functions/string/regex/similar.h"
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/container/array.h"
#include "types/string/character.h"

/* A walk over the matches in a subject. */
typedef struct Search {
    const Call *call;
    Regex *regex;
    Text subject;
    size_t from;
    bool is_global, is_found;
} Search;

static bool read_flags(Text flags, RegexOptions *options, bool *is_global, Error *error) {
    for (size_t i = 0; i < flags.length; i++) {
        char letter = flags.data[i];
        *is_global |= letter == 'g';
        /* Whatever its manual says, PostgreSQL reads the flag e as b. Embedded in a pattern, e works. */
        if (letter == 'g' || regex_options_set(options, (char)(letter == 'e' ? 'b' : letter))) continue;
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid regular expression option: \"%.*s\"",
                         TEXT_ARGS(text_character_at(flags, i)));
    }
    return true;
}

/* Every function has the subject and the pattern first. `flags_at` is where its flags stand, if it has that many. */
static bool search_open(const Call *call, const Value *args, size_t flags_at, bool may_be_global, Search *search,
                        Error *error) {
    *search = (Search){.call = call, .subject = args[0].text};
    RegexOptions options = {0};
    if (flags_at < call->arg_count) TRY(read_flags(args[flags_at].text, &options, &search->is_global, error));
    if (search->is_global && !may_be_global) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "%s() does not support the \"global\" option",
                         call->function->name);
    }
    search->regex = regex_compile(call, args[1].text, options, error);
    return search->regex != NULL;
}

static bool search_next(Search *search, RegexDetail detail, Error *error) {
    TRY(regex_find(search->call, search->regex, search->subject, search->from, detail, &search->is_found, error));
    if (search->is_found && detail != REGEX_WHETHER) search->from = regex_resume_offset(search->regex, search->subject);
    return true;
}

/* Counts from 1. */
static bool search_nth(Search *search, int64_t n, RegexDetail detail, Error *error) {
    do {
        TRY(search_next(search, n > 1 ? REGEX_WHERE : detail, error));
    } while (search->is_found && --n > 0);
    return true;
}

static void search_start_at(Search *search, int64_t position) {
    size_t skipped = (size_t)position - 1;
    search->from =
        skipped > 0 && skipped > utf8_count(search->subject) ? SIZE_MAX : utf8_offset(search->subject, skipped);
}

/* In a pattern without groups, the whole match stands in for the first. */
static RegexSpan search_span(const Search *search, int64_t group) {
    int count = search->regex->syntax.group_count;
    if (!search->is_found || group > MAX(count, 1)) return (RegexSpan){REGEX_NONE, REGEX_NONE};
    return search->regex->spans[count == 0 ? 0 : group];
}

static Value search_text(const Search *search, int64_t group) {
    RegexSpan span = search_span(search, group);
    return span.start == REGEX_NONE ? value_null() : value_text(text_slice(search->subject, span.start, span.end));
}

/* Leaves `*number` as it is if the call has no such argument. */
static bool read_number(const Call *call, const Value *args, size_t at, const char *name, int64_t least, int64_t most,
                        int64_t *number, Error *error) {
    if (at >= call->arg_count) return true;
    *number = args[at].integer;
    if (*number >= least && *number <= most) return true;
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid value for parameter \"%s\": %d", name,
                     (int)*number);
}

enum { MATCH_NEGATED = 1, MATCH_FOLDED = 2 };

static bool regexp_operator(const Call *call, Vector *result, Error *error) {
    RegexOptions options = {.ignores_case = call->function->variant & MATCH_FOLDED};
    bool is_negated = call->function->variant & MATCH_NEGATED, is_found;
    Regex *regex = NULL;
    CALL_EACH_ROW (row, call) {
        if (regex == NULL || !call->args[1].is_constant)
            regex = regex_compile(call, call->args[1].texts[row], options, error);
        TRY(regex && regex_find(call, regex, call->args[0].texts[row], 0, REGEX_WHETHER, &is_found, error));
        result->ints[row] = is_found != is_negated;
    }
    return true;
}

static bool regexp_like(const Call *call, const Value *args, Value *result, Error *error) {
    Search search;
    TRY(search_open(call, args, 2, false, &search, error) && search_next(&search, REGEX_WHETHER, error));
    result->integer = search.is_found;
    return true;
}

/* With three arguments the pattern is SQL's, and the third is its escape. */
static bool regexp_substring(const Call *call, const Value *args, Value *result, Error *error) {
    Value plain[] = {args[0], args[1]};
    if (call->arg_count > 2) TRY(similar_translate(args[1].text, args[2].text, call->arena, &plain[1].text, error));
    Search search;
    TRY(search_open(call, plain, SIZE_MAX, false, &search, error) && search_next(&search, REGEX_GROUPS, error));
    *result = search_text(&search, 1);
    return true;
}

static bool similar_escape(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[0].is_null;
    Text escape = call->arg_count > 1 && !args[1].is_null ? args[1].text : text_of("\\");
    return result->is_null || similar_translate(args[0].text, escape, call->arena, &result->text, error);
}

static bool regexp_count(const Call *call, const Value *args, Value *result, Error *error) {
    Search search;
    int64_t start = 1;
    TRY(read_number(call, args, 2, "start", 1, INT32_MAX, &start, error) &&
        search_open(call, args, 3, false, &search, error));
    search_start_at(&search, start);
    for (result->integer = 0;; result->integer++) {
        TRY(search_next(&search, REGEX_WHERE, error));
        if (!search.is_found) return true;
    }
}

/* regexp_instr and regexp_substr, which differ by the former's `endoption`. */
static bool regexp_locate(const Call *call, const Value *args, Value *result, Error *error) {
    bool gives_position = call->function->result == TYPE_INT4;
    size_t flags_at = gives_position ? 5 : 4;
    int64_t start = 1, n = 1, gives_end = 0, group = 0;
    TRY(read_number(call, args, 2, "start", 1, INT32_MAX, &start, error) &&
        read_number(call, args, 3, "n", 1, INT32_MAX, &n, error));
    if (gives_position) TRY(read_number(call, args, 4, "endoption", 0, 1, &gives_end, error));
    TRY(read_number(call, args, flags_at + 1, "subexpr", 0, INT32_MAX, &group, error));
    Search search;
    TRY(search_open(call, args, flags_at, false, &search, error));
    search_start_at(&search, start);
    TRY(search_nth(&search, n, group > 0 ? REGEX_GROUPS : REGEX_WHERE, error));
    RegexSpan span = search_span(&search, group);
    if (!gives_position) {
        *result = search_text(&search, group);
    } else if (span.start != REGEX_NONE) {
        result->integer = (int64_t)utf8_count(text_slice(search.subject, 0, gives_end ? span.end : span.start)) + 1;
    }
    return true;
}

static void append_replacement(const Search *search, Text replacement, Buffer *out) {
    for (size_t i = 0; i < replacement.length; i++) {
        char c = replacement.data[i],
             next = (char)(c == '\\' && i + 1 < replacement.length ? replacement.data[i + 1] : 0);
        if (next == '&' || (next >= '1' && next <= '9')) {
            int group = next == '&' ? 0 : next - '0';
            Value text = search_text(search, group);
            if (group <= search->regex->syntax.group_count && !text.is_null) buffer_append_text(out, text.text);
            i++;
        } else {
            buffer_append_char(out, c);
            i += next == '\\';
        }
    }
}

/* An `n` of 0 replaces every match. */
static bool replace_matches(Search *search, Text replacement, int64_t n, Buffer *out, Error *error) {
    RegexDetail detail = string_find(replacement, text_of("\\"), 0) == STRING_NOT_FOUND ? REGEX_WHERE : REGEX_GROUPS;
    size_t copied = 0;
    do {
        TRY(search_nth(search, MAX(n, 1), detail, error));
        if (!search->is_found) break;
        RegexSpan match = search->regex->spans[0];
        buffer_append_text(out, text_slice(search->subject, copied, match.start));
        append_replacement(search, replacement, out);
        copied = match.end;
    } while (n == 0 && out->failure == NULL);
    buffer_append_text(out, text_slice(search->subject, copied, search->subject.length));
    return true;
}

static bool regexp_replace(const Call *call, const Value *args, Value *result, Error *error) {
    bool has_start = call->function->args[3] == TYPE_INT4;
    int64_t start = 1, n = -1;
    if (has_start)
        TRY(read_number(call, args, 3, "start", 1, INT32_MAX, &start, error) &&
            read_number(call, args, 4, "n", 0, INT32_MAX, &n, error));
    Search search;
    TRY(search_open(call, args, has_start ? 5 : 3, true, &search, error));
    search_start_at(&search, start);
    Buffer out = {0};
    return buffer_finish_if(replace_matches(&search, args[2].text, n < 0 ? !search.is_global : n, &out, error), &out,
                            call->arena, &result->text, error);
}

/* The next match's groups as an array, or NULL. */
static bool next_groups(Search *search, Value *result, Error *error) {
    TRY(search_next(search, REGEX_GROUPS, error));
    result->is_null = !search->is_found;
    if (result->is_null) return true;
    size_t count = (size_t)MAX(search->regex->syntax.group_count, 1);
    Value *groups = arena_array(search->call->arena, count, sizeof *groups, error);
    TRY(groups);
    for (size_t i = 0; i < count; i++) groups[i] = search_text(search, (int64_t)i + 1);
    return array_make(TYPE_TEXT, NULL, groups, count, search->call->arena, result, error);
}

static bool regexp_match(const Call *call, const Value *args, Value *result, Error *error) {
    Search search;
    return search_open(call, args, 2, false, &search, error) && next_groups(&search, result, error);
}

/* Holds no Regex, which another row's pattern could push out of the cache. */
typedef struct Progress {
    size_t from;
    size_t field_start; /* when splitting */
    bool is_done;
} Progress;

static bool matches_next(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    Progress *progress = state;
    Search search;
    TRY(search_open(call, args, 2, true, &search, error));
    search.from = progress->from;
    TRY(next_groups(&search, result, error));
    progress->from = search.is_global ? search.from : SIZE_MAX;
    *done = !search.is_found;
    return true;
}

/* An empty match does not cut at either end of the subject, nor right after another match. */
static bool split_next(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    Progress *progress = state;
    *done = progress->is_done;
    if (*done) return true;
    Search search;
    TRY(search_open(call, args, 2, false, &search, error));
    search.from = progress->from;
    RegexSpan cut;
    do {
        TRY(search_next(&search, REGEX_WHERE, error));
        cut = search.is_found ? search.regex->spans[0] : (RegexSpan){search.subject.length, SIZE_MAX};
    } while (search.is_found && (cut.start == search.subject.length || cut.end == progress->field_start));
    *result = value_text(text_slice(search.subject, progress->field_start, cut.start));
    *progress = (Progress){search.from, cut.end, !search.is_found};
    return true;
}

static const TableOps matches_ops = {sizeof(Progress), matches_next};
static const TableOps split_ops = {sizeof(Progress), split_next};

static bool regexp_split_to_array(const Call *call, const Value *args, Value *result, Error *error) {
    Progress progress = {0};
    return string_gather_rows(call, args, &split_ops, &progress, result, error);
}

#define TEXT TYPE_TEXT
#define INT TYPE_INT4
#define OPERATOR(name, type, how) \
    { name, {type, TEXT}, TYPE_BOOL, .batch = regexp_operator, .variant = (how) }
#define OPERATORS(type)                                                                              \
    OPERATOR("~", type, 0), OPERATOR("!~", type, MATCH_NEGATED), OPERATOR("~*", type, MATCH_FOLDED), \
        OPERATOR("!~*", type, MATCH_FOLDED | MATCH_NEGATED)

const Function string_regex_functions[] = {
    OPERATORS(TYPE_TEXT),
    OPERATORS(TYPE_BPCHAR),
    OPERATORS(TYPE_NAME),
    {"substring", {TEXT, TEXT}, TEXT, .row = regexp_substring},
    {"substring", {TEXT, TEXT, TEXT}, TEXT, .row = regexp_substring},
    {"similar_to_escape", {TEXT}, TEXT, .row = similar_escape},
    {"similar_to_escape", {TEXT, TEXT}, TEXT, .row = similar_escape},
    {"similar_escape", {TEXT, TEXT}, TEXT, FUNCTION_TAKES_NULLS, .row = similar_escape},
    {"regexp_like", {TEXT, TEXT}, TYPE_BOOL, .row = regexp_like},
    {"regexp_like", {TEXT, TEXT, TEXT}, TYPE_BOOL, .row = regexp_like},
    {"regexp_count", {TEXT, TEXT}, INT, .row = regexp_count},
    {"regexp_count", {TEXT, TEXT, INT}, INT, .row = regexp_count},
    {"regexp_count", {TEXT, TEXT, INT, TEXT}, INT, .row = regexp_count},
    {"regexp_instr", {TEXT, TEXT}, INT, .row = regexp_locate},
    {"regexp_instr", {TEXT, TEXT, INT}, INT, .row = regexp_locate},
    {"regexp_instr", {TEXT, TEXT, INT, INT}, INT, .row = regexp_locate},
    {"regexp_instr", {TEXT, TEXT, INT, INT, INT}, INT, .row = regexp_locate},
    {"regexp_instr", {TEXT, TEXT, INT, INT, INT, TEXT}, INT, .row = regexp_locate},
    {"regexp_instr", {TEXT, TEXT, INT, INT, INT, TEXT, INT}, INT, .row = regexp_locate},
    {"regexp_substr", {TEXT, TEXT}, TEXT, .row = regexp_locate},
    {"regexp_substr", {TEXT, TEXT, INT}, TEXT, .row = regexp_locate},
    {"regexp_substr", {TEXT, TEXT, INT, INT}, TEXT, .row = regexp_locate},
    {"regexp_substr", {TEXT, TEXT, INT, INT, TEXT}, TEXT, .row = regexp_locate},
    {"regexp_substr", {TEXT, TEXT, INT, INT, TEXT, INT}, TEXT, .row = regexp_locate},
    {"regexp_replace", {TEXT, TEXT, TEXT}, TEXT, .row = regexp_replace},
    {"regexp_replace", {TEXT, TEXT, TEXT, TEXT}, TEXT, .row = regexp_replace},
    {"regexp_replace", {TEXT, TEXT, TEXT, INT}, TEXT, .row = regexp_replace},
    {"regexp_replace", {TEXT, TEXT, TEXT, INT, INT}, TEXT, .row = regexp_replace},
    {"regexp_replace", {TEXT, TEXT, TEXT, INT, INT, TEXT}, TEXT, .row = regexp_replace},
    {"regexp_match", {TEXT, TEXT}, ARRAY_OF(TEXT), .row = regexp_match},
    {"regexp_match", {TEXT, TEXT, TEXT}, ARRAY_OF(TEXT), .row = regexp_match},
    {"regexp_matches", {TEXT, TEXT}, ARRAY_OF(TEXT), .table = &matches_ops},
    {"regexp_matches", {TEXT, TEXT, TEXT}, ARRAY_OF(TEXT), .table = &matches_ops},
    {"regexp_split_to_array", {TEXT, TEXT}, ARRAY_OF(TEXT), .row = regexp_split_to_array},
    {"regexp_split_to_array", {TEXT, TEXT, TEXT}, ARRAY_OF(TEXT), .row = regexp_split_to_array},
    {"regexp_split_to_table", {TEXT, TEXT}, TEXT, .table = &split_ops},
    {"regexp_split_to_table", {TEXT, TEXT, TEXT}, TEXT, .table = &split_ops},
    {0},
};
