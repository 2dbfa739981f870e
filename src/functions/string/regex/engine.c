#include "functions/string/regex/engine.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/stack.h"

enum {
    USES_BEFORE_JIT = 16,
    WORK_BETWEEN_CHECKS = 4096,
    FREE_WORK = 4096,
    WORK_PER_BYTE = 32,
    HEAP_LIMIT_KILOBYTES = 256 * 1024,
    FIRST_WORKSPACE_SIZE = 1024,
    MAX_WORKSPACE_SIZE = 1 << 20,
};

/* What a callout answers: PCRE2 returns a negative one to its caller. */
enum { GO_ON = 0, TRY_ANOTHER_WAY = 1, STOP_DONE = -1000, STOP_CANCELLED = -1001, STOP_TOO_SLOW = -1002 };

struct RegexEngine {
    const RegexSyntax *syntax;
    Arena *arena;
    pcre2_code *code;
    pcre2_match_data *match_data;
    pcre2_match_context *context;
    RegexNode search; /* holds the code of the whole pattern, started anywhere */
    int *workspace;
    size_t workspace_size, uses;
    Text subject;
    const Cancel *cancel;
    size_t unchecked_work;
    /* For each lookbehind and each position in `marked`, the latest subject: whether a match of its body ends there. */
    bool *marks;
    Text marked;
    Arena mark_arena;
};

/* One run of a matcher. */
typedef struct Watch {
    RegexEngine *engine;
    bool wants_shortest, wants_best;
    size_t from, position, furthest, work; /* when backtracking */
    RegexSpan *spans;
    RegexSpan ends; /* when scanning */
    size_t end;
    bool *marks; /* if every end is wanted */
} Watch;

static void release_code(void *code) { pcre2_code_free(code); }
static void release_match_data(void *data) { pcre2_match_data_free(data); }
static void release_context(void *context) { pcre2_match_context_free(context); }
static int refuse_recursion(uint32_t depth, void *unused) { return stack_is_low(); }

static bool compile_failure(int status, Error *error) {
    if (status == PCRE2_ERROR_HEAP_FAILED) return error_out_of_memory(error);
    char reason[128];
    pcre2_get_error_message(status, (PCRE2_UCHAR *)reason, sizeof reason);
    regex_error(error, "regular expression is too complex");
    return error_detail(error, "PCRE2 says: %s.", reason);
}

static pcre2_code *compile_source(RegexEngine *engine, Text source, uint32_t options, Error *error) {
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    TRY(context != NULL || error_out_of_memory(error));
    pcre2_set_compile_recursion_guard(context, refuse_recursion, NULL);
    options |= PCRE2_UTF | PCRE2_DOTALL | (engine->syntax->ignores_case ? PCRE2_CASELESS : 0);
    int status;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source.data, source.length, options, &status, &offset, context);
    pcre2_compile_context_free(context);
    TRY(code != NULL || compile_failure(status, error));
    TRY(arena_defer(engine->arena, release_code, code, error));
    return code;
}

static pcre2_code *compile_node(RegexEngine *engine, const RegexNode *node, bool reports_ends, uint32_t options,
                                Error *error) {
    Buffer source = {0};
    if (engine->syntax->has_misleading_start) {
        buffer_append_string(&source, "(?:)"); /* ends the search for an anchor */
        options |= PCRE2_NO_START_OPTIMIZE;
    }
    buffer_printf(&source, "%s(?C%d)(?:", node->starts_anywhere ? ".*" : "", REGEX_CALLOUT_STEP);
    buffer_append_text(&source, text_slice(engine->syntax->translation, node->from, node->to));
    buffer_append_char(&source, ')');
    regex_append_bounds(&source, node->min, node->max);
    if (reports_ends) buffer_printf(&source, "(?C%d)", REGEX_CALLOUT_END);
    /* These shortcuts assume that no callout turns a match down. */
    if (reports_ends || engine->syntax->lookbehinds.count > 0)
        options |= PCRE2_NO_AUTO_POSSESS | PCRE2_NO_DOTSTAR_ANCHOR;
    pcre2_code *code =
        buffer_check(&source, error) ? compile_source(engine, buffer_text(&source), options, error) : NULL;
    buffer_free(&source);
    return code;
}

RegexEngine *regex_engine_create(const RegexSyntax *syntax, Arena *arena, Error *error) {
    RegexEngine *engine = arena_alloc(arena, sizeof *engine, error);
    TRY(engine);
    *engine = (RegexEngine){syntax, arena, .search = *syntax->root};
    engine->search.starts_anywhere = true;
    TRY(arena_defer(arena, arena_release, &engine->mark_arena, error));
    engine->code = compile_node(engine, syntax->root, syntax->has_back_references, 0, error);
    TRY(engine->code);
    engine->match_data = pcre2_match_data_create((uint32_t)syntax->group_count + 1, NULL);
    TRY(arena_defer(arena, release_match_data, engine->match_data, error));
    engine->context = pcre2_match_context_create(NULL);
    TRY(arena_defer(arena, release_context, engine->context, error));
    TRY((engine->match_data != NULL && engine->context != NULL) || error_out_of_memory(error));
    pcre2_set_match_limit(engine->context, UINT32_MAX);
    pcre2_set_heap_limit(engine->context, HEAP_LIMIT_KILOBYTES);
    return engine;
}

static bool is_cancelled(RegexEngine *engine, size_t work) {
    engine->unchecked_work += work;
    if (engine->unchecked_work < WORK_BETWEEN_CHECKS) return false;
    engine->unchecked_work = 0;
    return cancel_is_due(engine->cancel);
}

static bool match_failure(const RegexEngine *engine, int status, Error *error) {
    if (status == PCRE2_ERROR_NOMEMORY) return error_out_of_memory(error);
    TRY(cancel_check(engine->cancel, error));
    return error_set(error, SQLSTATE_INVALID_REGULAR_EXPRESSION,
                     "regular expression failed: regular expression is too complex");
}

static void copy_spans(const RegexEngine *engine, const PCRE2_SIZE *offsets, size_t set_count, RegexSpan *spans) {
    for (size_t i = 0; i <= (size_t)engine->syntax->group_count; i++) {
        spans[i] =
            i < set_count ? (RegexSpan){offsets[2 * i], offsets[2 * i + 1]} : (RegexSpan){REGEX_NONE, REGEX_NONE};
    }
}

static int look_behind(const RegexEngine *engine, const pcre2_callout_block *block) {
    size_t index = block->callout_number - REGEX_CALLOUT_LOOKBEHIND;
    const RegexLookbehind *lookbehind = engine->syntax->lookbehinds.items[index];
    bool is_marked = engine->marks[index * (engine->subject.length + 1) + block->current_position];
    return is_marked != lookbehind->is_negated ? GO_ON : TRY_ANOTHER_WAY;
}

/* Keeps the best of the matches that start at one place, and asks for the others. */
static int weigh_match(Watch *watch, const pcre2_callout_block *block) {
    size_t end = block->current_position;
    RegexSpan *best = &watch->spans[0];
    if (best->start == REGEX_NONE || (watch->wants_shortest ? end < best->end : end > best->end)) {
        copy_spans(watch->engine, block->offset_vector, block->capture_top, watch->spans);
        *best = (RegexSpan){block->start_match, end};
    }
    bool is_unbeatable = end == (watch->wants_shortest ? block->start_match : block->subject_length);
    return is_unbeatable || !watch->wants_best ? STOP_DONE : TRY_ANOTHER_WAY;
}

static int watch_backtracking(pcre2_callout_block *block, void *data) {
    Watch *watch = data;
    size_t position = block->current_position,
           work = 1 + MAX(position, watch->position) - MIN(position, watch->position);
    watch->position = position;
    if (is_cancelled(watch->engine, work)) return STOP_CANCELLED;
    if (block->callout_number >= REGEX_CALLOUT_LOOKBEHIND) return look_behind(watch->engine, block);
    if (watch->engine->syntax->has_back_references) {
        if (watch->spans[0].start != REGEX_NONE && block->start_match != watch->spans[0].start) return STOP_DONE;
        return block->callout_number == REGEX_CALLOUT_END ? weigh_match(watch, block) : GO_ON;
    }
    watch->furthest = MAX(watch->furthest, position);
    watch->work += work;
    return watch->work > FREE_WORK + WORK_PER_BYTE * (watch->furthest - watch->from) ? STOP_TOO_SLOW : GO_ON;
}

static int run_backtracking(Watch *watch, uint32_t options) {
    RegexEngine *engine = watch->engine;
    watch->spans[0].start = REGEX_NONE;
    pcre2_set_callout(engine->context, watch_backtracking, watch);
    return pcre2_match(engine->code, (PCRE2_SPTR)engine->subject.data, engine->subject.length, watch->from,
                       options | PCRE2_NO_UTF_CHECK, engine->match_data, engine->context);
}

RegexOutcome regex_backtrack(RegexEngine *engine, size_t from, bool wants_best, RegexSpan *spans, Error *error) {
    TRY(stack_check(error));
    /* Where this fails, the interpreter goes on. */
    if (++engine->uses == USES_BEFORE_JIT) pcre2_jit_compile(engine->code, PCRE2_JIT_COMPLETE);
    bool must_finish = engine->syntax->has_back_references;
    Watch watch = {engine,        engine->syntax->root->preference == PREFER_SHORTEST, wants_best, from, from, from,
                   .spans = spans};
    int status = run_backtracking(&watch, 0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT && must_finish) status = run_backtracking(&watch, PCRE2_NO_JIT);
    if (status > 0) copy_spans(engine, pcre2_get_ovector_pointer(engine->match_data), (size_t)status, spans);
    if (status > 0 || status == PCRE2_ERROR_NOMATCH || status == STOP_DONE) return REGEX_FINISHED;
    if (!must_finish && status != STOP_CANCELLED) return REGEX_GAVE_UP;
    match_failure(engine, status, error);
    return REGEX_FAILED;
}

/* The DFA matcher follows all ways at once, so outside a lookaround its position only grows. */
static int watch_scanning(pcre2_callout_block *block, void *data) {
    Watch *watch = data;
    if (is_cancelled(watch->engine, 1)) return STOP_CANCELLED;
    if (block->callout_number >= REGEX_CALLOUT_LOOKBEHIND) return look_behind(watch->engine, block);
    if (block->callout_number == REGEX_CALLOUT_LOOKAROUND_STEP) return GO_ON;
    if (block->current_position > watch->ends.end) return STOP_DONE;
    if (block->callout_number != REGEX_CALLOUT_END) return GO_ON;
    if (block->current_position < watch->ends.start) return TRY_ANOTHER_WAY;
    watch->end = block->current_position;
    if (watch->marks != NULL) watch->marks[watch->end] = true;
    return watch->wants_shortest ? STOP_DONE : TRY_ANOTHER_WAY;
}

static bool grow_workspace(RegexEngine *engine, Error *error) {
    size_t size = MAX(FIRST_WORKSPACE_SIZE, 4 * engine->workspace_size);
    int *workspace = arena_array(engine->arena, size, sizeof *workspace, error);
    TRY(workspace);
    engine->workspace = workspace;
    engine->workspace_size = size;
    return true;
}

static bool run_scanning(Watch *watch, RegexNode *node, size_t start, Error *error) {
    RegexEngine *engine = watch->engine;
    TRY(stack_check(error));
    if (node->code == NULL)
        node->code = compile_node(engine, node, true, PCRE2_ANCHORED | PCRE2_NO_START_OPTIMIZE, error);
    TRY(node->code && (engine->workspace != NULL || grow_workspace(engine, error)));
    pcre2_set_callout(engine->context, watch_scanning, watch);
    for (;;) {
        int status = pcre2_dfa_match(node->code, (PCRE2_SPTR)engine->subject.data, engine->subject.length, start,
                                     PCRE2_NO_UTF_CHECK, engine->match_data, engine->context, engine->workspace,
                                     engine->workspace_size);
        if (status == PCRE2_ERROR_NOMATCH || status == STOP_DONE) return true;
        if (status != PCRE2_ERROR_DFA_WSSIZE || engine->workspace_size >= MAX_WORKSPACE_SIZE)
            return match_failure(engine, status, error);
        TRY(grow_workspace(engine, error));
    }
}

bool regex_scan(RegexEngine *engine, RegexNode *node, size_t start, RegexSpan ends, bool wants_shortest, size_t *end,
                Error *error) {
    Watch watch = {engine, wants_shortest, .ends = ends, .end = REGEX_NONE};
    TRY(run_scanning(&watch, node == NULL ? &engine->search : node, start, error));
    *end = watch.end;
    return true;
}

bool regex_engine_load(RegexEngine *engine, Text subject, const Cancel *cancel, Error *error) {
    engine->subject = subject.length == 0 ? text_of("") : subject;
    engine->cancel = cancel;
    List lookbehinds = engine->syntax->lookbehinds;
    if (lookbehinds.count == 0 || (engine->marks != NULL && text_equal(engine->marked, subject))) return true;
    engine->marks = NULL;
    arena_reset(&engine->mark_arena);
    bool *marks = arena_array(&engine->mark_arena, lookbehinds.count, subject.length + 1, error);
    TRY(marks && arena_copy_text(&engine->mark_arena, subject, &engine->marked, error));
    engine->marks = marks;
    LIST_EACH (RegexLookbehind, lookbehind, lookbehinds) {
        Watch watch = {engine, .ends = {0, subject.length}, .marks = marks + lookbehind_at * (subject.length + 1)};
        if (run_scanning(&watch, &lookbehind->body, 0, error)) continue;
        engine->marks = NULL;
        return false;
    }
    return true;
}
