/* functions/formatting/template.c: splits templates, and writes the words that both kinds use. */
#include "functions/formatting/template.h"

#include "base/utf8.h"
#include "types/string/character.h"

static char in_case(char c, size_t index, LetterCase letter_case) {
    bool is_upper = letter_case == LETTERS_UPPER || (letter_case == LETTERS_CAPITALIZED && index == 0);
    return (char)(is_upper ? ascii_upper(c) : ascii_lower(c));
}

bool template_take(Text *rest, const char *word, bool may_be_capitalized, LetterCase *letter_case) {
    size_t length = strlen(word);
    TRY(length <= rest->length);
    for (int tried = LETTERS_UPPER; tried <= (may_be_capitalized ? LETTERS_CAPITALIZED : LETTERS_LOWER); tried++) {
        size_t same = 0;
        while (same < length && rest->data[same] == in_case(word[same], same, (LetterCase)tried)) same++;
        if (same < length) continue;
        *letter_case = (LetterCase)tried;
        *rest = text_slice(*rest, length, rest->length);
        return true;
    }
    return false;
}

static Text take_character(Text *rest) {
    Text character = text_character_at(*rest, 0);
    *rest = text_slice(*rest, character.length, rest->length);
    return character;
}

/* A backslash escapes anything inside double quotes, but outside them only a double quote. */
static void split(Text rest, PatternReader *read_pattern, Template *template) {
    bool is_quoted = false;
    while (rest.length > 0) {
        TemplateNode node = {.is_quoted = is_quoted};
        if (!is_quoted) read_pattern(&rest, &node);
        if (node.pattern == 0) {
            if (rest.length == 0) break;
            node.spelling = take_character(&rest);
            if (text_is(node.spelling, "\"")) {
                is_quoted = !is_quoted;
                continue;
            }
            bool escapes = text_is(node.spelling, "\\") && rest.length > 0 && (is_quoted || rest.data[0] == '"');
            if (escapes) node.spelling = take_character(&rest);
        }
        template->nodes[template->count++] = node;
    }
}

typedef struct Site {
    Arena arena; /* of the template */
    Text text;
    Template template;
    Buffer output;
} Site;

static void site_release(void *object) {
    Site *site = object;
    arena_free(&site->arena);
    buffer_free(&site->output);
}

const Template *template_of_call(const Call *call, Text text, PatternReader *read_pattern, Error *error) {
    Site *site = *call->site;
    if (site == NULL) {
        TRY(site = arena_alloc(call->site_arena, sizeof *site, error));
        TRY(arena_defer(call->site_arena, site_release, site, error));
        *call->site = site;
    }
    if (site->template.nodes && text_equal(site->text, text)) return &site->template;
    arena_reset(&site->arena);
    site->template = (Template){0};
    TRY(arena_copy_text(&site->arena, text, &site->text, error));
    TRY(site->template.nodes = arena_array(&site->arena, text.length, sizeof(TemplateNode), error));
    split(site->text, read_pattern, &site->template);
    return &site->template;
}

Buffer *template_output(const Call *call) {
    Site *site = *call->site;
    buffer_clear(&site->output);
    return &site->output;
}

bool template_finish(const Call *call, Value *result, Error *error) {
    const Site *site = *call->site;
    return buffer_check(&site->output, error) &&
           arena_copy_text(call->arena, buffer_text(&site->output), &result->text, error);
}

void template_append_cased(Buffer *out, Text word, LetterCase letter_case) {
    for (size_t i = 0; i < word.length; i++) buffer_append_char(out, in_case(word.data[i], i, letter_case));
}

void template_append_ordinal(Buffer *out, Text digits, LetterCase letter_case) {
    if (digits.length == 0) return;
    char last = digits.data[digits.length - 1];
    bool is_teen = digits.length > 1 && digits.data[digits.length - 2] == '1';
    const char *suffix = is_teen ? "th" : last == '1' ? "st" : last == '2' ? "nd" : last == '3' ? "rd" : "th";
    template_append_cased(out, text_of(suffix), letter_case);
}

Text template_roman(int number, char room[ROMAN_MAX_LENGTH]) {
    static const struct {
        int value;
        const char *letters;
    } numerals[] = {{1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
                    {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(numerals); i++) {
        for (; number >= numerals[i].value; number -= numerals[i].value) {
            for (const char *letter = numerals[i].letters; *letter; letter++) room[length++] = *letter;
        }
    }
    return (Text){room, length};
}

void template_skip_character(const char **at) {
    if (**at == '\0') return;
    ++*at;
    while (utf8_is_continuation(**at)) ++*at;
}
