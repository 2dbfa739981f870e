#include "functions/string/regex/syntax.h"

#include "base/bitset.h"
#include "base/stack.h"
#include "base/utf8.h"
#include "functions/string/regex/character.h"

enum { MAX_COUNT = 255, MAX_LOOKAROUND_DEPTH = 16, MAX_PATTERN_LENGTH = 1 << 20 };

typedef struct Translator {
    RegexReader reader;
    Arena *arena;
    Bitset closed_groups;
    List lookbehinds;
    size_t varying_count; /* of the quantifiers and alternatives so far */
    int depth, lookaround_depth;
    bool has_back_references, has_choices, has_misleading_start;
} Translator;

static const char BAD_COUNT[] = "invalid repetition count(s)";
static const char BAD_QUANTIFIER[] = "quantifier operand invalid";
static const char OPEN_PARENTHESIS[] = "parentheses () not balanced";
static const char TOO_COMPLEX[] = "regular expression is too complex";

#define WORD_START "(?<!" REGEX_WORD ")(?=" REGEX_WORD ")"
#define WORD_END "(?<=" REGEX_WORD ")(?!" REGEX_WORD ")"

bool regex_options_set(RegexOptions *options, char letter) {
    if (letter == 0 || strchr("beqcitxmnpsw", letter) == NULL) return false;
    if (strchr("beq", letter))
        options->flavor = letter == 'b' ? REGEX_BASIC : letter == 'e' ? REGEX_EXTENDED : REGEX_LITERAL;
    if (strchr("ci", letter)) options->ignores_case = letter == 'i';
    if (strchr("tx", letter)) options->is_expanded = letter == 'x';
    if (strchr("mnpsw", letter)) {
        options->stops_at_newline = strchr("mnp", letter) != NULL;
        options->anchors_lines = strchr("mnw", letter) != NULL;
    }
    return true;
}

void regex_append_bounds(Buffer *out, int min, int max) {
    if (max == REGEX_UNBOUNDED) {
        buffer_printf(out, "{%d,}", min);
    } else {
        buffer_printf(out, "{%d,%d}", min, max);
    }
}

static bool is_basic(const RegexReader *reader) { return reader->options.flavor == REGEX_BASIC; }
static bool is_advanced(const RegexReader *reader) { return reader->options.flavor == REGEX_ADVANCED; }
static const char *group_end(const RegexReader *reader) { return is_basic(reader) ? "\\)" : ")"; }

static void skip_past(RegexReader *reader, const char *end) {
    while (regex_peek(reader) != 0 && !regex_take(reader, end)) reader->at++;
}

static void skip_ignored(RegexReader *reader) {
    for (;;) {
        if (reader->options.is_expanded && ascii_is_space(regex_peek(reader))) {
            reader->at++;
        } else if (reader->options.is_expanded && regex_take(reader, "#")) {
            skip_past(reader, "\n");
        } else if (is_advanced(reader) && regex_take(reader, "(?#")) {
            skip_past(reader, ")");
        } else {
            return;
        }
    }
}

/* A node for what was written from `from` on. It takes over the traits of its children. */
static RegexNode *node_new(Translator *translator, RegexNodeKind kind, size_t from, RegexNode *first, RegexNode *rest,
                           Error *error) {
    RegexNode *node = arena_alloc(translator->arena, sizeof *node, error);
    TRY(node);
    *node = (RegexNode){kind, first, rest, .from = from, .to = translator->reader.out.length, .min = 1, .max = 1};
    const RegexNode *children[] = {first, rest};
    for (size_t i = 0; i < COUNT_OF(children) && children[i] != NULL; i++) {
        if (node->preference == PREFER_NOTHING) node->preference = children[i]->preference;
        node->all_preferences |= children[i]->all_preferences;
        node->has_captures |= children[i]->has_captures;
    }
    return node;
}

static void node_prefer(RegexNode *node, RegexPreference preference) {
    if (preference != PREFER_NOTHING) node->preference = preference;
    node->all_preferences |= preference;
}

static RegexNode *join_nodes(Translator *translator, RegexNodeKind kind, List nodes, Error *error) {
    RegexNode *rest = list_last(nodes);
    for (size_t i = nodes.count - 1; i > 0; i--) {
        RegexNode *first = nodes.items[i - 1];
        rest = node_new(translator, kind, first->from, first, rest, error);
        TRY(rest);
        if (kind == REGEX_CHOICE) node_prefer(rest, PREFER_LONGEST);
    }
    return rest;
}

typedef struct Quantifier {
    int min, max;
    RegexPreference preference;
    bool is_present;
} Quantifier;

/* A brace starts a bound only before a digit, except in a basic expression. */
static bool take_bound_start(RegexReader *reader) {
    if (is_basic(reader)) return regex_take(reader, "\\{");
    size_t start = reader->at;
    if (!regex_take(reader, "{")) return false;
    if (reader->options.is_expanded) skip_ignored(reader);
    if (ascii_is_digit(regex_peek(reader))) return true;
    reader->at = start;
    return false;
}

static int read_count(RegexReader *reader, int absent) {
    int count = absent;
    for (;; reader->at++) {
        if (reader->options.is_expanded) skip_ignored(reader);
        if (!ascii_is_digit(regex_peek(reader))) return count;
        count = MIN(MAX(count, 0) * 10 + (regex_peek(reader) - '0'), MAX_COUNT + 1);
    }
}

static bool read_quantifier(RegexReader *reader, Quantifier *quantifier, Error *error) {
    skip_ignored(reader);
    char c = regex_peek(reader);
    *quantifier = (Quantifier){c == '+', c == '?' ? 1 : REGEX_UNBOUNDED, PREFER_LONGEST, true};
    if (c == '*' || (!is_basic(reader) && (c == '+' || c == '?'))) {
        reader->at++;
    } else if (take_bound_start(reader)) {
        quantifier->min = quantifier->max = read_count(reader, 0);
        if (regex_take(reader, ",")) {
            quantifier->max = read_count(reader, REGEX_UNBOUNDED);
        } else {
            quantifier->preference = PREFER_NOTHING;
        }
        if (regex_peek(reader) == 0) return regex_error(error, "braces {} not balanced");
        bool is_ordered = quantifier->max == REGEX_UNBOUNDED || quantifier->min <= quantifier->max;
        if (!regex_take(reader, is_basic(reader) ? "\\}" : "}") || !is_ordered ||
            MAX(quantifier->min, quantifier->max) > MAX_COUNT) {
            return regex_error(error, BAD_COUNT);
        }
    } else {
        quantifier->is_present = false;
        return true;
    }
    if (is_advanced(reader) && regex_take(reader, "?") && quantifier->preference != PREFER_NOTHING)
        quantifier->preference = PREFER_SHORTEST;
    return true;
}

static void write_step(Translator *translator) {
    buffer_printf(&translator->reader.out, "(?C%d)",
                  translator->lookaround_depth > 0 ? REGEX_CALLOUT_LOOKAROUND_STEP : REGEX_CALLOUT_STEP);
}

static void write_quantifier(Translator *translator, const RegexNode *atom, bool is_character, Quantifier quantifier) {
    Buffer *out = &translator->reader.out;
    size_t length = atom->to - atom->from;
    /* The DFA matcher counts the characters of x+ and so keeps a state for each count. For xx* it keeps one. */
    if (is_character && quantifier.min > 0 && quantifier.max == REGEX_UNBOUNDED) {
        regex_append_bounds(out, quantifier.min, quantifier.min);
        if (buffer_reserve(out, length) != NULL) buffer_append(out, out->data + atom->from, length);
        quantifier.min = 0;
    }
    regex_append_bounds(out, quantifier.min, quantifier.max);
    if (quantifier.preference == PREFER_SHORTEST) buffer_append_char(out, '?');
    if (is_character && quantifier.min == quantifier.max) return;
    write_step(translator);
}

/* Only the last repetition captures, so x{m,n} is x{m-1,n-1} without captures, and then x. */
static RegexNode *repeat_node(Translator *translator, RegexNode *atom, Quantifier quantifier, Error *error) {
    if (quantifier.max == 0) return node_new(translator, REGEX_LEAF, atom->from, NULL, NULL, error);
    RegexNode *node = node_new(translator, REGEX_REPEAT, atom->from, atom, NULL, error);
    TRY(node);
    node->number = quantifier.max;
    node_prefer(node, quantifier.preference);
    if (quantifier.min == 0 || !atom->has_captures) return node;
    RegexNode *earlier = node_new(translator, REGEX_LEAF, atom->from, NULL, NULL, error);
    TRY(earlier);
    earlier->to = atom->to;
    earlier->min = quantifier.min - 1;
    earlier->max = quantifier.max == REGEX_UNBOUNDED ? REGEX_UNBOUNDED : quantifier.max - 1;
    earlier->preference = node->preference;
    node->kind = REGEX_SEQUENCE;
    node->first = earlier;
    node->rest = atom;
    return node;
}

static RegexNode *translate_choice(Translator *translator, Error *error);

/* After the group's opening. */
static RegexNode *translate_group(Translator *translator, const char *opening, Error *error) {
    RegexReader *reader = &translator->reader;
    size_t from = reader->out.length;
    bool captures = string_equal(opening, "(");
    int number = captures ? ++reader->group_count : 0;
    buffer_append_string(&reader->out, opening);
    translator->depth++;
    RegexNode *inner = translate_choice(translator, error);
    translator->depth--;
    TRY(inner && (regex_take(reader, group_end(reader)) || regex_error(error, OPEN_PARENTHESIS)));
    if (inner->kind == REGEX_CHOICE) write_step(translator);
    buffer_append_char(&reader->out, ')');
    RegexNode *node = node_new(translator, REGEX_CAPTURE, from, inner, NULL, error);
    TRY(node && bitset_add(translator->arena, &translator->closed_groups, (size_t)number, error));
    node->number = number;
    node->has_captures |= captures;
    return node;
}

static bool take_line_end(RegexReader *reader) {
    size_t start = reader->at;
    if (!regex_take(reader, "$")) return false;
    skip_ignored(reader);
    if (!is_basic(reader) || regex_peek(reader) == 0 || regex_sees(reader, "\\)")) return true;
    reader->at = start;
    return false;
}

/* The translation of a constraint that has no parts, or NULL. */
static const char *take_anchor(RegexReader *reader, bool starts_branch) {
    bool by_line = reader->options.anchors_lines;
    if ((starts_branch || !is_basic(reader)) && regex_take(reader, "^")) return by_line ? "(?<![^\\n])" : "\\A";
    if (take_line_end(reader)) return by_line ? "(?![^\\n])" : "\\z";
    if (regex_take(reader, "[[:<:]]") || (is_basic(reader) && regex_take(reader, "\\<"))) return WORD_START;
    if (regex_take(reader, "[[:>:]]") || (is_basic(reader) && regex_take(reader, "\\>"))) return WORD_END;
    if (!is_advanced(reader)) return NULL;
    if (regex_take(reader, "\\A")) return "\\A";
    if (regex_take(reader, "\\Z")) return "\\z";
    if (regex_take(reader, "\\m")) return WORD_START;
    if (regex_take(reader, "\\M")) return WORD_END;
    if (regex_take(reader, "\\y")) return "(?:" WORD_START "|" WORD_END ")";
    if (regex_take(reader, "\\Y")) return "(?!" WORD_START "|" WORD_END ")";
    return NULL;
}

/* After its opening. A lookbehind whose length may vary becomes a group that is skipped, and a callout. */
static bool translate_lookaround(Translator *translator, const char *opening, Error *error) {
    if (++translator->lookaround_depth > MAX_LOOKAROUND_DEPTH) return regex_error(error, TOO_COMPLEX);
    size_t varying_before = translator->varying_count;
    const RegexNode *group = translate_group(translator, opening, error);
    Buffer *out = &translator->reader.out;
    TRY(group && buffer_check(out, error));
    translator->lookaround_depth--;
    translator->has_misleading_start |= opening[2] == '=';
    if (opening[2] != '<' || translator->varying_count == varying_before) return true;
    if (translator->lookbehinds.count == REGEX_MAX_LOOKBEHINDS) return regex_error(error, TOO_COMPLEX);
    static const char plain_opening[] = {'(', '?', 's', ':'}; /* as long as the one that it replaces */
    memcpy(out->data + group->from, plain_opening, sizeof plain_opening);
    buffer_printf(out, "{0}(?C%zu)", REGEX_CALLOUT_LOOKBEHIND + translator->lookbehinds.count);
    translator->has_misleading_start = true;
    RegexLookbehind lookbehind = {*group, opening[3] == '!'};
    lookbehind.body.starts_anywhere = true;
    return list_push_made(translator->arena, &translator->lookbehinds,
                          arena_copy(translator->arena, &lookbehind, sizeof lookbehind, error), error);
}

static bool translate_constraint(Translator *translator, bool starts_branch, bool *is_found, Error *error) {
    static const char *const lookarounds[] = {"(?=", "(?!", "(?<=", "(?<!"};
    RegexReader *reader = &translator->reader;
    const char *anchor = take_anchor(reader, starts_branch);
    *is_found = anchor != NULL;
    if (anchor != NULL) buffer_append_string(&reader->out, anchor);
    for (size_t i = 0; i < COUNT_OF(lookarounds) && !*is_found && is_advanced(reader); i++) {
        *is_found = regex_take(reader, lookarounds[i]);
        if (*is_found) TRY(translate_lookaround(translator, lookarounds[i], error));
    }
    return true;
}

static bool translate_backslash(Translator *translator, Error *error) {
    RegexReader *reader = &translator->reader;
    int group = reader->options.flavor == REGEX_EXTENDED ? 0 : regex_take_back_reference(reader);
    if (group == 0) return regex_translate_escape(reader, error);
    if (translator->lookaround_depth > 0 || !bitset_has(translator->closed_groups, (size_t)group)) {
        return regex_error(error, "invalid backreference number");
    }
    translator->has_back_references = true;
    buffer_printf(&reader->out, "\\g{%d}", group);
    return true;
}

/* One character, or a back reference. */
static bool translate_simple_atom(Translator *translator, bool is_first, Error *error) {
    RegexReader *reader = &translator->reader;
    char c = regex_peek(reader);
    bool is_quantifier = is_basic(reader) ? c == '*' && !is_first : strchr("*+?", c) != NULL;
    if (is_quantifier || take_bound_start(reader)) return regex_error(error, BAD_QUANTIFIER);
    if (reader->options.flavor != REGEX_EXTENDED && regex_sees(reader, group_end(reader)))
        return regex_error(error, OPEN_PARENTHESIS);
    if (regex_take(reader, "[")) return regex_translate_bracket(reader, error);
    if (regex_take(reader, "\\")) return translate_backslash(translator, error);
    if (regex_take(reader, ".")) {
        buffer_append_string(&reader->out, reader->options.stops_at_newline ? "[^\\n]" : ".");
    } else {
        regex_write_literal(reader, utf8_next(reader->text, &reader->at));
    }
    return true;
}

/* An atom and its quantifier. */
static RegexNode *translate_piece(Translator *translator, bool is_first, Error *error) {
    RegexReader *reader = &translator->reader;
    size_t from = reader->out.length;
    bool is_group = regex_take(reader, is_basic(reader) ? "\\(" : "(");
    RegexNode *atom;
    if (is_group) {
        bool is_silent = (is_advanced(reader) && regex_take(reader, "?:")) || translator->lookaround_depth > 0;
        atom = translate_group(translator, is_silent ? "(?:" : "(", error);
    } else {
        TRY(translate_simple_atom(translator, is_first, error));
        atom = node_new(translator, REGEX_LEAF, from, NULL, NULL, error);
    }
    Quantifier quantifier;
    TRY(atom && read_quantifier(reader, &quantifier, error));
    if (!quantifier.is_present) return atom;
    translator->has_choices |= is_group;
    translator->has_misleading_start |= quantifier.max == 0;
    translator->varying_count++;
    write_quantifier(translator, atom, !is_group, quantifier);
    return repeat_node(translator, atom, quantifier, error);
}

/* A run of pieces with no captures and no clash of preferences takes its share of a match as one. */
static bool add_piece(Translator *translator, List *pieces, RegexNode **run, RegexNode *piece, Error *error) {
    unsigned preferences = piece->all_preferences | (*run == NULL ? 0 : (*run)->all_preferences);
    bool is_simple = !piece->has_captures && preferences != PREFER_BOTH;
    if (is_simple && *run != NULL) {
        (*run)->to = piece->to;
        node_prefer(*run, piece->preference);
        return true;
    }
    *run = is_simple ? piece : NULL;
    return list_push(translator->arena, pieces, piece, error);
}

static bool branch_ends(Translator *translator) {
    RegexReader *reader = &translator->reader;
    skip_ignored(reader);
    char c = regex_peek(reader);
    return c == 0 || (c == '|' && !is_basic(reader)) ||
           (translator->depth > 0 && regex_sees(reader, group_end(reader)));
}

static RegexNode *translate_branch(Translator *translator, Error *error) {
    RegexReader *reader = &translator->reader;
    List pieces = {0};
    RegexNode *run = NULL;
    bool is_first = true; /* but for a caret */
    while (!branch_ends(translator)) {
        size_t from = reader->out.length;
        bool is_constraint, is_caret = regex_peek(reader) == '^';
        TRY(translate_constraint(translator, pieces.count == 0, &is_constraint, error));
        RegexNode *piece = is_constraint ? node_new(translator, REGEX_LEAF, from, NULL, NULL, error)
                                         : translate_piece(translator, is_first, error);
        TRY(piece && add_piece(translator, &pieces, &run, piece, error));
        is_first = is_constraint && is_caret;
    }
    if (pieces.count == 0) return node_new(translator, REGEX_LEAF, reader->out.length, NULL, NULL, error);
    return join_nodes(translator, REGEX_SEQUENCE, pieces, error);
}

static RegexNode *translate_choice(Translator *translator, Error *error) {
    TRY(stack_check(error));
    List branches = {0};
    for (;;) {
        TRY(list_push_made(translator->arena, &branches, translate_branch(translator, error), error));
        if (!regex_take(&translator->reader, "|")) return join_nodes(translator, REGEX_CHOICE, branches, error);
        buffer_append_char(&translator->reader.out, '|');
        translator->has_choices = true;
        translator->varying_count++;
    }
}

/* A director such as ***=, and then embedded options such as (?i). */
static bool read_prefixes(RegexReader *reader, Error *error) {
    RegexOptions *options = &reader->options;
    if (options->flavor == REGEX_LITERAL) {
        bool is_clash = options->is_expanded || options->stops_at_newline || options->anchors_lines;
        return !is_clash || regex_error(error, "invalid argument to regex function");
    }
    if (regex_take(reader, "***=")) {
        options->flavor = REGEX_LITERAL;
    } else if (regex_take(reader, "***:")) {
        options->flavor = REGEX_ADVANCED;
    } else if (regex_sees(reader, "***") && reader->text.length > 3) {
        return regex_error(error, BAD_QUANTIFIER);
    }
    size_t start = reader->at;
    if (!is_advanced(reader) || !regex_take(reader, "(?") || !ascii_is_alpha(regex_peek(reader))) {
        reader->at = start;
        return true;
    }
    while (regex_options_set(options, regex_peek(reader))) reader->at++;
    return regex_take(reader, ")") || regex_error(error, "invalid embedded option");
}

static RegexNode *translate_pattern(Translator *translator, Error *error) {
    RegexReader *reader = &translator->reader;
    TRY(reader->text.length <= MAX_PATTERN_LENGTH || regex_error(error, TOO_COMPLEX));
    TRY(read_prefixes(reader, error));
    if (reader->options.flavor != REGEX_LITERAL) return translate_choice(translator, error);
    while (reader->at < reader->text.length) regex_write_literal(reader, utf8_next(reader->text, &reader->at));
    return node_new(translator, REGEX_LEAF, 0, NULL, NULL, error);
}

bool regex_translate(Text pattern, RegexOptions options, Arena *arena, RegexSyntax *out, Error *error) {
    Translator translator = {.reader = {.text = pattern, .options = options}, .arena = arena};
    RegexNode *root = translate_pattern(&translator, error);
    if (root == NULL) {
        buffer_free(&translator.reader.out);
        return false;
    }
    *out = (RegexSyntax){
        .root = root,
        .lookbehinds = translator.lookbehinds,
        .group_count = translator.reader.group_count,
        .ignores_case = translator.reader.options.ignores_case,
        .has_back_references = translator.has_back_references,
        .has_misleading_start = translator.has_misleading_start,
        .is_plain = !translator.has_choices && !translator.has_back_references && root->all_preferences != PREFER_BOTH,
    };
    return buffer_finish(&translator.reader.out, arena, &out->translation, error);
}
