/* functions/formatting/template.h: what the templates for dates and for numbers have in common. */
#pragma once

#include "functions/function.h"

typedef enum LetterCase { LETTERS_UPPER, LETTERS_LOWER, LETTERS_CAPITALIZED } LetterCase;

/* A pattern, or one character of other text. */
typedef struct TemplateNode {
    int pattern;   /* 0 for text */
    Text spelling; /* the pattern as written, or the character */
    LetterCase letter_case;
    bool is_quoted;
    bool is_compact;    /* FM */
    bool is_translated; /* TM */
    bool is_ordinal;    /* TH or th */
    LetterCase ordinal_case;
} TemplateNode;

typedef struct Template {
    TemplateNode *nodes;
    size_t count;
} Template;

/* Takes a pattern with its modifiers from the front of `rest`, if one is there. */
typedef void PatternReader(Text *rest, TemplateNode *node);

/* Takes a word, given in upper case, if `rest` starts with it in upper or lower case, or capitalized where allowed. */
bool template_take(Text *rest, const char *word, bool may_be_capitalized, LetterCase *letter_case);

/* The call's second argument, split into nodes. The call site keeps the last one, so a constant is split once. */
MUST_CHECK const Template *template_of_call(const Call *call, Text text, PatternReader *read_pattern, Error *error);

/* An empty buffer of the call site, after template_of_call, and a copy of what was then written to it. */
Buffer *template_output(const Call *call);
MUST_CHECK bool template_finish(const Call *call, Value *result, Error *error);

void template_append_cased(Buffer *out, Text word, LetterCase letter_case);

/* The suffix that follows these digits in English: "st" after "21". */
void template_append_ordinal(Buffer *out, Text digits, LetterCase letter_case);

enum { ROMAN_MAX = 3999, ROMAN_MAX_LENGTH = 15 };

/* For a number from 1 to ROMAN_MAX. The result is in `room`. */
Text template_roman(int number, char room[ROMAN_MAX_LENGTH]);

/* Moves past a character of a NUL-terminated string, unless it is at the end. */
void template_skip_character(const char **at);
