#include "source/scope.h"

#include "base/memory.h"
#include "base/stack.h"

static ScopeSource *find_source(const SourceScope *scope, const Source *source) {
    LIST_EACH (ScopeSource, entry, scope->sources) {
        if (entry->source == source) return entry;
    }
    return NULL;
}

bool scope_needs_snapshot(const SourceScope *scope, const Source *source) {
    const ScopeSource *entry = find_source(scope, source);
    return entry != NULL && entry->scan_count > 1;
}

static bool add_scans(SourceScope *scope, Source *source, size_t count, Error *error) {
    if (source == NULL || (source->pool == NULL && source->ops->begin == NULL)) return true;
    ScopeSource *entry = find_source(scope, source);
    if (entry == NULL) {
        entry = arena_alloc(&scope->arena, sizeof *entry, error);
        TRY(list_push_made(&scope->arena, &scope->sources, entry, error));
        entry->source = source;
    }
    entry->scan_count += count;
    return true;
}

/* A scan that `repeats` is run again for each round of a recursion. */
static bool count_scans(SourceScope *scope, const Plan *plan, bool repeats, Error *error) {
    TRY(stack_check(error));
    LIST_EACH (const Plan, input, plan->inputs) {
        TRY(count_scans(scope, input, repeats || (plan->kind == PLAN_RECURSIVE && input_at == 1), error));
    }
    if (plan->kind != PLAN_REMOTE && plan->kind != PLAN_SCAN) return true;
    Source *source = plan->kind == PLAN_REMOTE ? plan->remote.query.source : plan->scan.table->source;
    return add_scans(scope, source, repeats ? 2 : 1, error);
}

static int compare_addresses(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)(*(ScopeSource *const *)a)->source;
    uintptr_t right = (uintptr_t)(*(ScopeSource *const *)b)->source;
    return (left > right) - (left < right);
}

/* Every scope takes its places in the same order, so two cannot each hold what the other waits for. A lone scan holds
 * nothing else, so its cursor can take the place and give it back sooner. */
static bool reserve_places(SourceScope *scope, Error *error) {
    List sources = scope->sources;
    if (sources.count > 1) qsort(sources.items, sources.count, sizeof *sources.items, compare_addresses);
    LIST_EACH (ScopeSource, entry, sources) {
        if (sources.count == 1 && entry->scan_count == 1) break;
        if (entry->lease == NULL) TRY(entry->lease = lease_acquire(scope->session, entry->source, error));
    }
    return true;
}

SourceScope *scope_open_with(SourceSession *session, const Plan *plan, Source *target, Error *error) {
    SourceScope *scope = memory_alloc(1, sizeof *scope, error);
    TRY(scope);
    scope->session = session;
    if (add_scans(scope, target, 1, error) && (plan == NULL || count_scans(scope, plan, false, error)) &&
        reserve_places(scope, error)) {
        return scope;
    }
    source_scope_close(scope);
    return NULL;
}

bool source_scope_expect_several(SourceScope *scope, const Source *source, Error *error) {
    ScopeSource *entry = find_source(scope, source);
    if (entry == NULL) return true;
    entry->scan_count++;
    if (entry->lease == NULL) entry->lease = lease_acquire(scope->session, entry->source, error);
    return entry->lease != NULL;
}

SourceConnection *scope_snapshot_connection(SourceScope *scope, Source *source, Error *error) {
    TRY(add_scans(scope, source, 1, error) && source_scope_expect_several(scope, source, error));
    return lease_connection_for(find_source(scope, source)->lease, scope, error);
}

bool source_scope_extend(SourceScope *scope, const Plan *plan, bool is_one_of_many, Error *error) {
    return count_scans(scope, plan, is_one_of_many, error) && reserve_places(scope, error);
}

SourceScope *source_scope_open(SourceSession *session, const Plan *plan, Error *error) {
    return scope_open_with(session, plan, NULL, error);
}

void source_scope_close(SourceScope *scope) {
    if (scope == NULL) return;
    LIST_EACH (ScopeSource, entry, scope->sources) {
        if (entry->lease == NULL) continue;
        lease_end_snapshot(entry->lease, scope);
        lease_release(entry->lease);
    }
    arena_free(&scope->arena);
    free(scope);
}
