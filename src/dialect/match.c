/* dialect/match.c: whether an entry's signature and guards accept a site. */
#include <math.h>

#include "dialect/digits.h"
#include "types/numeric.h"

/* In UTF-8, the first byte of U+D000 and of everything above it. */
enum { FIRST_BYTE_NEAR_SURROGATES = 0xED, FIRST_BYTE_BEYOND_ASCII = 0x80 };

static const Value *known_value(const Term *term) {
    const Value *constant = term_constant(term);
    return constant != NULL && !constant->is_null ? constant : NULL;
}

static bool bytes_are_below(const Term *term, unsigned bound) {
    const Value *value = known_value(term);
    if (value == NULL || !type_is_string(term->type.id)) return false;
    for (size_t i = 0; i < value->text.length; i++) {
        if ((unsigned char)value->text.data[i] >= bound) return false;
    }
    return true;
}

static bool is_constant(const Term *term) { return term_constant(term) != NULL; }
static bool is_null(const Term *term) { return is_constant(term) && known_value(term) == NULL; }
static bool is_parameter(const Term *term) { return term->fixed != NULL && !is_constant(term); }
static bool is_fixed(const Term *term) { return !term->varies; }
static bool is_column(const Term *term) { return term->is_column; }
static bool is_stored(const Term *term) { return term->stored != NULL; }
static bool is_converted(const Term *term) { return term->is_converted; }
static bool has_modifier(const Term *term) { return term->type.modifier >= 0; }
static bool is_ascii(const Term *term) { return bytes_are_below(term, FIRST_BYTE_BEYOND_ASCII); }
static bool is_below_surrogates(const Term *term) { return bytes_are_below(term, FIRST_BYTE_NEAR_SURROGATES); }

static bool is_whole(const Term *term) {
    const Value *value = known_value(term);
    return value != NULL && term->type.id == TYPE_NUMERIC && numeric_is_finite(&value->numeric) &&
           value->numeric.scale == 0;
}

static bool is_negative_zero(const Term *term) {
    const Value *value = known_value(term);
    return value != NULL && type_storage(term->type.id) == STORAGE_FLOAT && value->real == 0 && signbit(value->real);
}

static bool is_without_underscore(const Term *term) {
    const Value *value = known_value(term);
    return value != NULL && type_is_string(term->type.id) &&
           (value->text.length == 0 || memchr(value->text.data, '_', value->text.length) == NULL);
}

/* Whether a pattern of to_char has no field that follows lc_time, lc_numeric or lc_monetary. In a number's pattern, a
 * single D, G, L or S is one; in a date's, the same letters are found only in longer words. */
static bool is_locale_free(const Term *term) {
    static const char *const harmless[] = {"DD", "DAY", "DY", "SS", "MS", "US", "SG", "PL", "ID"};
    const Value *value = known_value(term);
    if (value == NULL || !is_ascii(term)) return false;
    for (Text rest = value->text; rest.length > 0;) {
        size_t length = 0;
        for (size_t i = 0; length == 0 && i < COUNT_OF(harmless); i++) {
            size_t wanted = strlen(harmless[i]);
            if (wanted <= rest.length && text_is_folded(text_slice(rest, 0, wanted), harmless[i])) length = wanted;
        }
        bool is_translated = rest.length >= 2 && text_is_folded(text_slice(rest, 0, 2), "TM");
        if (is_translated || (length == 0 && strchr("DGLS", ascii_upper(rest.data[0])) != NULL)) return false;
        rest = text_slice(rest, MAX(length, 1), rest.length);
    }
    return true;
}

static bool term_has_trait(const Term *term, const char *word) {
    static const struct {
        const char *word;
        bool (*holds)(const Term *term);
    } tests[] = {
        {"constant", is_constant},
        {"null", is_null},
        {"parameter", is_parameter},
        {"fixed", is_fixed},
        {"column", is_column},
        {"stored", is_stored},
        {"converted", is_converted},
        {"modifier", has_modifier},
        {"ascii", is_ascii},
        {"below_surrogates", is_below_surrogates},
        {"whole", is_whole},
        {"negative_zero", is_negative_zero},
        {"without_underscore", is_without_underscore},
        {"locale_free", is_locale_free},
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        if (*word == *tests[i].word && string_equal(word, tests[i].word)) return tests[i].holds(term);
    }
    return is_stored(term) && traits_have(term->stored->table->columns[term->stored->position].traits, word);
}

/* The bound is read as the constant's own type. One that does not fit that type matches nothing. */
static bool term_compares(Writer *writer, const Term *term, const char *comparison, const char *word) {
    const Value *value = known_value(term);
    if (value == NULL || !type_is_comparable(term->type)) return false;
    Environment defaults = {0};
    Error ignored;
    Value bound = {0};
    bool is_read =
        value_parse(&defaults, type_of(term->type.id), text_of(word), writer->builder->arena, &bound, &ignored);
    environment_free(&defaults);
    if (!is_read) return false;
    int order = value_compare(term->type.id, value, &bound);
    return order == 0 || *comparison == (order < 0 ? '<' : '>');
}

static bool site_has_trait(const Writer *writer, const Site *site, const char *word) {
    if (string_equal(word, "distinct")) return site->is_distinct;
    if (string_equal(word, "filtered")) return site->is_filtered;
    if (string_equal(word, "ordered")) return site->is_ordered;
    if (string_equal(word, "windowed")) return site->is_windowed;
    if (string_equal(word, "fits")) return site_fits(writer, site);
    if (string_equal(word, "one_scale")) return site_has_one_scale(site);
    if (string_equal(word, "index")) return writer->is_for_index;
    return writer->table != NULL && traits_have(writer->table->traits, word);
}

static bool any_word_holds(Writer *writer, const Guard *guard, const Site *site, const Term *subject) {
    LIST_EACH (const char, word, guard->words) {
        bool holds = subject == NULL             ? site_has_trait(writer, site, word)
                     : guard->comparison == NULL ? term_has_trait(subject, word)
                                                 : term_compares(writer, subject, guard->comparison, word);
        if (holds) return true;
    }
    return false;
}

/* Over a list, a guard must hold for each argument, and a negated one for none. */
static bool guard_holds(Writer *writer, const Guard *guard, const Site *site) {
    if (!guard->has_subject) return any_word_holds(writer, guard, site, NULL) != guard->is_negated;
    size_t first = guard->subject.first, end = guard->subject.is_list ? site->args.count : first + 1;
    if (end > site->args.count) return false;
    for (size_t i = first; i < end; i++) {
        if (any_word_holds(writer, guard, site, site->args.items[i]) == guard->is_negated) return false;
    }
    return true;
}

static bool signature_matches(const Entry *entry, const Site *site) {
    if (!type_set_has(entry->result, site->result.id)) return false;
    if (!entry->has_signature) return true;
    size_t count = entry->parameters.count;
    if (entry->is_variadic ? site->args.count + 1 < count : site->args.count != count) return false;
    LIST_EACH (const Term, arg, site->args) {
        if (!type_set_has(*(const TypeSet *)entry->parameters.items[MIN(arg_at, count - 1)], arg->type.id))
            return false;
    }
    return true;
}

bool entry_matches(Writer *writer, const Entry *entry, const Site *site) {
    if (!signature_matches(entry, site)) return false;
    LIST_EACH (const Guard, guard, entry->guards) {
        if (!guard_holds(writer, guard, site)) return false;
    }
    return true;
}
