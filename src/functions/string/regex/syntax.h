/* functions/string/regex/syntax.h: translates PostgreSQL's regular expressions into PCRE2's.
 *
 * The translation matches the same texts. Which match wins, and what each group captures, follows other rules in
 * PostgreSQL, so the translation comes with a tree of its parts and of what each prefers. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

typedef enum RegexFlavor { REGEX_ADVANCED, REGEX_EXTENDED, REGEX_BASIC, REGEX_LITERAL } RegexFlavor;

typedef struct RegexOptions {
    uint8_t flavor;
    bool ignores_case;
    bool is_expanded;      /* white space and comments are ignored */
    bool stops_at_newline; /* . and [^...] do not match one */
    bool anchors_lines;    /* ^ and $ also match at one */
} RegexOptions;

/* False for a letter that is no option. */
bool regex_options_set(RegexOptions *options, char letter);

/* The translation has a step callout after each repetition and last alternative, so that no long match goes unwatched.
 */
enum { REGEX_CALLOUT_STEP = 1, REGEX_CALLOUT_LOOKAROUND_STEP = 2, REGEX_CALLOUT_END = 3 };

/* PCRE2 looks behind only by a fixed length. Each other lookbehind is a callout, numbered from here. */
enum { REGEX_CALLOUT_LOOKBEHIND = 4, REGEX_MAX_LOOKBEHINDS = 250 };

enum { REGEX_UNBOUNDED = -1 };

typedef enum RegexPreference {
    PREFER_NOTHING = 0,
    PREFER_LONGEST = 1,
    PREFER_SHORTEST = 2,
    PREFER_BOTH = 3
} RegexPreference;

typedef enum RegexNodeKind {
    REGEX_LEAF,
    REGEX_CAPTURE,  /* of `first`, as group `number`; 0 for a group that captures nothing */
    REGEX_SEQUENCE, /* `first`, then `rest` */
    REGEX_CHOICE,   /* `first`, or else `rest` */
    REGEX_REPEAT,   /* `first`, at most `number` times and perhaps not at all */
} RegexNodeKind;

typedef struct RegexNode {
    RegexNodeKind kind;
    struct RegexNode *first, *rest;
    int number;
    size_t from, to; /* the node matches this part of the translation, */
    int min, max;    /* so many times */
    RegexPreference preference;
    unsigned all_preferences; /* of everything in it */
    bool has_captures;
    bool starts_anywhere; /* any text may come before it */
    void *code;           /* for the matcher */
} RegexNode;

typedef struct RegexLookbehind {
    RegexNode body;
    bool is_negated;
} RegexLookbehind;

typedef struct RegexSyntax {
    Text translation;
    RegexNode *root;
    List lookbehinds; /* of RegexLookbehind; one that is inside another comes before it */
    int group_count;
    bool ignores_case, has_back_references;
    /* PCRE2 10.42 guesses wrongly where a match can start after a lookahead, as in (?=a)b?a, and after a skipped group,
     * as in (a|^){0}b. */
    bool has_misleading_start;
    /* It repeats only single characters, all with one preference, and has no alternatives. Then the first match that
     * backtracking finds is also PostgreSQL's. */
    bool is_plain;
} RegexSyntax;

/* Fails with 2201B. */
MUST_CHECK bool regex_translate(Text pattern, RegexOptions options, Arena *arena, RegexSyntax *out, Error *error);

void regex_append_bounds(Buffer *out, int min, int max);

#define regex_error(error, reason) \
    error_set(error, SQLSTATE_INVALID_REGULAR_EXPRESSION, "invalid regular expression: %s", reason)
