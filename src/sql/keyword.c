/* sql/keyword.c: the table of keywords, whose rows are generated from grammar/keywords.txt. */
#include "sql/keyword.h"

#include <stdlib.h>

#include "sql_grammar.h"

static const Keyword keywords[] = {
#include "sql_keywords.inc"
};

static int compare(const void *key, const void *row) {
    const Text *word = key;
    const char *keyword = ((const Keyword *)row)->word;
    for (size_t i = 0; i < word->length; i++) {
        if (keyword[i] == '\0') return 1;
        int order = (unsigned char)ascii_lower(word->data[i]) - keyword[i];
        if (order != 0) return order;
    }
    return -keyword[word->length];
}

const Keyword *keyword_find(Text word) {
    return bsearch(&word, keywords, COUNT_OF(keywords), sizeof keywords[0], compare);
}

size_t keyword_count(void) { return COUNT_OF(keywords); }

const Keyword *keyword_at(size_t index) { return &keywords[index]; }

bool keyword_name_needs_quotes(Text name) {
    if (name.length == 0 || ascii_is_digit(name.data[0])) return true;
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        if (!(c >= 'a' && c <= 'z') && !ascii_is_digit(c) && c != '_') return true;
    }
    const Keyword *keyword = keyword_find(name);
    return keyword != NULL && keyword->category != KEYWORD_UNRESERVED;
}
