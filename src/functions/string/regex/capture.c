#include "functions/string/regex/capture.h"

#include "base/memory.h"
#include "base/stack.h"

static bool matches_exactly(RegexEngine *engine, RegexNode *node, RegexSpan span, bool *matches, Error *error) {
    size_t end;
    TRY(regex_scan(engine, node, span.start, (RegexSpan){span.end, span.end}, true, &end, error));
    *matches = end != REGEX_NONE;
    return true;
}

/* The node's next best end within `span`, after `*end`; its best if that is REGEX_NONE. */
static bool next_end(RegexEngine *engine, RegexNode *node, RegexSpan span, bool may_be_empty, size_t *end,
                     Error *error) {
    bool wants_shortest = node->preference == PREFER_SHORTEST;
    size_t previous = *end;
    RegexSpan ends = {span.start + !may_be_empty, span.end};
    *end = REGEX_NONE;
    if (previous != REGEX_NONE) {
        if (previous == (wants_shortest ? ends.end : ends.start)) return true;
        ends = wants_shortest ? (RegexSpan){previous + 1, ends.end} : (RegexSpan){ends.start, previous - 1};
    }
    return regex_scan(engine, node, span.start, ends, wants_shortest, end, error);
}

static bool no_division(Error *error) {
    return error_set(error, SQLSTATE_INTERNAL_ERROR, "could not divide a regular expression's match among its parts");
}

static bool divide_sequence(RegexEngine *engine, RegexNode *node, RegexSpan span, size_t *middle, Error *error) {
    *middle = REGEX_NONE;
    for (bool fits = false; !fits;) {
        TRY(next_end(engine, node->first, span, true, middle, error));
        if (*middle == REGEX_NONE) return no_division(error);
        TRY(matches_exactly(engine, node->rest, (RegexSpan){*middle, span.end}, &fits, error));
    }
    return true;
}

/* A depth-first search. `ends[i]` is where the i-th repetition ends. `dead[offset]` is one more than the least count of
 * repetitions that is known to lead nowhere from that offset, or 0. */
static bool search_repetitions(RegexEngine *engine, RegexNode *node, RegexSpan *span, size_t *ends, size_t *dead,
                               Error *error) {
    bool is_bounded = node->number != REGEX_UNBOUNDED;
    ends[0] = span->start;
    ends[1] = REGEX_NONE;
    for (size_t count = 1; count > 0;) {
        TRY(next_end(engine, node->first, (RegexSpan){ends[count - 1], span->end}, false, &ends[count], error));
        if (ends[count] == span->end) {
            span->start = ends[count - 1];
            return true;
        }
        if (ends[count] == REGEX_NONE) {
            count--;
            dead[ends[count] - span->start] = is_bounded ? count + 1 : 1;
            continue;
        }
        size_t known = dead[ends[count] - span->start];
        if ((known == 0 || known > count + 1) && (!is_bounded || count < (size_t)node->number))
            ends[++count] = REGEX_NONE;
    }
    return no_division(error);
}

/* Narrows the span to the last repetition's. Its start becomes REGEX_NONE if there is none. */
static bool find_last_repetition(RegexEngine *engine, RegexNode *node, RegexSpan *span, Error *error) {
    size_t slots = span->end - span->start + 2;
    if (span->start == span->end) {
        bool matches = false;
        if (node->first->preference != PREFER_SHORTEST)
            TRY(matches_exactly(engine, node->first, *span, &matches, error));
        if (!matches) span->start = REGEX_NONE;
        return true;
    }
    if (node->number == 1) return true;
    size_t *memory = memory_alloc(2 * slots, sizeof *memory, error);
    bool ok = memory != NULL && search_repetitions(engine, node, span, memory, memory + slots, error);
    free(memory);
    return ok;
}

bool regex_capture(RegexEngine *engine, RegexNode *node, RegexSpan span, RegexSpan *spans, Error *error) {
    TRY(stack_check(error));
    while (node->has_captures && span.start != REGEX_NONE) {
        bool takes_first = true;
        if (node->kind == REGEX_CAPTURE) {
            if (node->number > 0) spans[node->number] = span;
        } else if (node->kind == REGEX_CHOICE) {
            TRY(matches_exactly(engine, node->first, span, &takes_first, error));
        } else if (node->kind == REGEX_REPEAT) {
            TRY(find_last_repetition(engine, node, &span, error));
        } else {
            size_t middle;
            TRY(divide_sequence(engine, node, span, &middle, error));
            TRY(regex_capture(engine, node->first, (RegexSpan){span.start, middle}, spans, error));
            span.start = middle;
            takes_first = false;
        }
        node = takes_first ? node->first : node->rest;
    }
    return true;
}
