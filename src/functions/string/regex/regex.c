#include "functions/string/regex/regex.h"

#include "functions/string/regex/capture.h"
#include "types/string/character.h"

/* Patterns that come from a column often repeat. */
enum { CACHE_SIZE = 32 };

typedef struct CachedRegex {
    Arena arena;
    Text pattern;
    RegexOptions options;
    Regex regex; /* has no engine in a free entry */
} CachedRegex;

typedef struct RegexCache {
    CachedRegex entries[CACHE_SIZE];
    size_t compiled_count;
} RegexCache;

static void cache_release(void *object) {
    RegexCache *cache = object;
    for (size_t i = 0; i < CACHE_SIZE; i++) arena_free(&cache->entries[i].arena);
}

static bool entry_fill(CachedRegex *entry, Text pattern, RegexOptions options, Error *error) {
    Regex *regex = &entry->regex;
    Arena *arena = &entry->arena;
    arena_reset(arena);
    regex->engine = NULL;
    entry->options = options;
    TRY(arena_copy_text(arena, pattern, &entry->pattern, error) &&
        regex_translate(pattern, options, arena, &regex->syntax, error));
    regex->spans = arena_array(arena, (size_t)regex->syntax.group_count + 1, sizeof *regex->spans, error);
    TRY(regex->spans);
    regex->engine = regex_engine_create(&regex->syntax, arena, error);
    return regex->engine != NULL;
}

Regex *regex_compile(const Call *call, Text pattern, RegexOptions options, Error *error) {
    RegexCache *cache = *call->site;
    if (cache == NULL) {
        cache = arena_alloc(call->site_arena, sizeof *cache, error);
        TRY(cache && arena_defer(call->site_arena, cache_release, cache, error));
        *call->site = cache;
    }
    for (size_t i = 0; i < CACHE_SIZE; i++) {
        CachedRegex *entry = &cache->entries[i];
        if (entry->regex.engine != NULL && text_equal(entry->pattern, pattern) &&
            memcmp(&entry->options, &options, sizeof options) == 0)
            return &entry->regex;
    }
    CachedRegex *oldest = &cache->entries[cache->compiled_count++ % CACHE_SIZE];
    TRY(entry_fill(oldest, pattern, options, error));
    return &oldest->regex;
}

static size_t offset_after(Text subject, size_t offset) {
    return offset + (offset < subject.length ? text_character_at(subject, offset).length : 1);
}

/* Finds the first match from `from` on, knowing that there is one. */
static bool scan_for_match(Regex *regex, Text subject, size_t from, Error *error) {
    RegexNode *root = regex->syntax.root;
    RegexSpan *match = &regex->spans[0];
    for (match->start = from; match->start <= subject.length; match->start = offset_after(subject, match->start)) {
        RegexSpan ends = {match->start, subject.length};
        TRY(regex_scan(regex->engine, root, match->start, ends, root->preference == PREFER_SHORTEST, &match->end,
                       error));
        if (match->end != REGEX_NONE) return true;
    }
    return error_set(error, SQLSTATE_INTERNAL_ERROR, "lost the match of a regular expression");
}

/* Backtracking is the fast way to learn whether and where a match starts; the DFA matcher settles the rest, and takes
 * over when backtracking runs away. */
bool regex_find(const Call *call, Regex *regex, Text subject, size_t from, RegexDetail detail, bool *is_found,
                Error *error) {
    *is_found = false;
    if (from > subject.length) return true;
    TRY(regex_engine_load(regex->engine, subject, call->environment->cancel, error));
    RegexOutcome outcome = regex_backtrack(regex->engine, from, detail != REGEX_WHETHER, regex->spans, error);
    if (outcome == REGEX_FAILED) return false;
    if (outcome == REGEX_FINISHED) {
        from = regex->spans[0].start;
        *is_found = from != REGEX_NONE;
        if (regex->syntax.is_plain || regex->syntax.has_back_references) return true;
    } else {
        size_t end;
        TRY(regex_scan(regex->engine, NULL, from, (RegexSpan){from, subject.length}, true, &end, error));
        *is_found = end != REGEX_NONE;
    }
    if (!*is_found || detail == REGEX_WHETHER) return true;
    TRY(scan_for_match(regex, subject, from, error));
    for (int i = 1; i <= regex->syntax.group_count; i++) regex->spans[i].start = REGEX_NONE;
    return detail == REGEX_WHERE ||
           regex_capture(regex->engine, regex->syntax.root, regex->spans[0], regex->spans, error);
}

size_t regex_resume_offset(const Regex *regex, Text subject) {
    RegexSpan match = regex->spans[0];
    return match.start < match.end ? match.end : offset_after(subject, match.end);
}
