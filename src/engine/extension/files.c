/* engine/extension/files.c: the calls of WeirApi on the files of a table. */
#include <time.h>

#include "engine/extension/api.h"
#include "source/csv/single.h"
#include "sql/parse.h"

/* ---- Sieves ---- */

typedef struct Sieve {
    FileSieve base; /* first, so that the scan leads back here */
    const Hook *hook;
    WeirSieve *keeps;
    void *data;
    size_t state_size;
} Sieve;

static bool sieve_keeps(Sifting *sifting, ScannedFile file, bool *out, Error *error) {
    const Plan *scan = sifting->scan;
    const Sieve *sieve = (const Sieve *)scan->scan.sieve;
    Environment *environment = sifting->context->environment;
    if (sifting->state == NULL) TRY(sifting->state = arena_alloc(sifting->arena, sieve->state_size, error));
    Context context = context_make(sieve->hook, STAGE_SIEVE, sifting->arena, error);
    context.cancel = environment->cancel;
    context.builder = &(Builder){&context.scratch, environment->functions, error};
    context.run = sifting->context;
    struct stat status;
    WeirFile shown = {file.path};
    context_check(&context, csv_single_stamp(scan->scan.table, file, environment, &context.scratch, &status,
                                             &shown.stamp, error));
    if (shown.stamp != NULL)
        *out = sieve->keeps(&context.base, sieve->data, sifting->state, (const weir_plan *)scan, &shown);
    return context_finish(&context);
}

const weir_plan *extension_plan_sieve(weir_context *c, const weir_plan *scan, WeirSieve *keeps, void *data,
                                      size_t state_size) {
    Context *context = ENTER(STAGE_STRATEGY);
    const Table *table = context != NULL ? context_scanned_table(context, scan) : NULL;
    TRY(table && table_is_in_files(table));
    if (keeps == NULL) return context_misuse(context, "weir_plan_sieve was given NULL");
    Sieve sieve = {{sieve_keeps}, context->hook, keeps, data, state_size};
    Plan *copy = context_made(context, arena_copy(context->arena, scan, sizeof(Plan), context->error));
    TRY(copy &&
        (copy->scan.sieve = context_made(context, arena_copy(context->arena, &sieve, sizeof sieve, context->error))));
    return (const weir_plan *)copy;
}

/* ---- Listing ---- */

typedef struct Listing {
    FileSieve base; /* first, as above */
    Arena *arena;
    List files;              /* of ListedFile */
    struct timespec settled; /* when the newest of them can no longer change unseen */
} Listing;

typedef struct ListedFile {
    ScannedFile scanned;
    const char *stamp;
} ListedFile;

/* Two changes within one tick of a file system's clock leave the same times. */
static void note_last_change(Listing *listing, struct timespec changed) {
    enum { SECOND = 1000000000, FINE_TICK = 20000000, COARSE_SECONDS = 2 };
    if (changed.tv_nsec == 0) changed.tv_sec += COARSE_SECONDS;
    changed.tv_sec += (changed.tv_nsec + FINE_TICK) / SECOND;
    changed.tv_nsec = (changed.tv_nsec + FINE_TICK) % SECOND;
    struct timespec *latest = &listing->settled;
    if (changed.tv_sec > latest->tv_sec || (changed.tv_sec == latest->tv_sec && changed.tv_nsec > latest->tv_nsec))
        *latest = changed;
}

/* Not for long, as a file's times may come from another machine's clock. */
static bool wait_until(Context *context, struct timespec moment) {
    enum { STEP_NANOSECONDS = 5000000, MOST_STEPS = 500 };
    for (int step = 0; step < MOST_STEPS; step++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        if (now.tv_sec > moment.tv_sec || (now.tv_sec == moment.tv_sec && now.tv_nsec >= moment.tv_nsec)) break;
        TRY(cancel_check(context->cancel, context->error));
        nanosleep(&(struct timespec){0, STEP_NANOSECONDS}, NULL);
    }
    return true;
}

static bool note_file(Sifting *sifting, ScannedFile file, bool *out, Error *error) {
    const Plan *scan = sifting->scan;
    Listing *listing = (Listing *)scan->scan.sieve;
    Arena *arena = listing->arena;
    ListedFile listed = {file};
    struct stat status;
    *out = false;
    TRY(csv_single_stamp(scan->scan.table, file, sifting->context->environment, arena, &status, &listed.stamp, error));
    if (listed.stamp == NULL) return true;
    note_last_change(listing, status.st_ctim);
    return csv_single_keep(&listed.scanned, arena, error) &&
           list_push_made(arena, &listing->files, arena_copy(arena, &listed, sizeof listed, error), error);
}

static bool find_given_table(void *table, const AstRelation *name, const Relation *within, Relation *out,
                             Error *error) {
    *out = (Relation){.table = table};
    return true;
}

/* No hook sees it: what a file holds does not depend on who asks. */
static bool start_query(Context *context, Binding *binding, const Table *table, const char *select,
                        const FileSieve *sieve) {
    const char *sql = arena_printf(&binding->arena, context->error, "SELECT %s FROM t", select);
    const AstQuery *ast = sql != NULL ? sql_parse_query(&binding->arena, text_of(sql), context->error) : NULL;
    Binder binder = {&binding->builder, binding->binder.environment, find_given_table, (void *)table};
    TRY(ast && binder_bind_query(&binder, ast, &binding->query));
    Plan *leaf = binding->query.plan;
    while (leaf->inputs.count > 0) leaf = plan_input(leaf, 0);
    if (leaf->kind == PLAN_SCAN) leaf->scan.sieve = sieve;
    return optimizer_run(&(Optimizer){&binding->builder, binder.environment, true}, &binding->query) &&
           context_start_query(context);
}

/* A scan knows best which files it would read, so one runs whose sieve keeps none. */
static const WeirFile *list_files(Context *context, const Table *table) {
    Listing listing = {{note_file}, context->arena};
    Binding *binding = context_begin_query(context);
    bool is_listed = binding != NULL && start_query(context, binding, table, "count(*)", &listing.base) &&
                     extension_read(&context->base, 0);
    context_end_query(context);
    TRY(is_listed && wait_until(context, listing.settled));
    WeirFile *files = arena_array(context->arena, listing.files.count + 1, sizeof *files, context->error);
    TRY(files);
    LIST_EACH (const ListedFile, listed, listing.files) {
        files[listed_at] = (WeirFile){listed->scanned.path, listed->stamp};
        TRY(map_put(context->arena, &context->files, text_of(listed->scanned.path), &listed->scanned, context->error));
    }
    return files;
}

const WeirFile *extension_files(weir_context *c, const weir_plan *scan) {
    Context *context = ENTER(STAGE_COMMAND);
    const Table *table = context != NULL ? context_scanned_table(context, scan) : NULL;
    TRY(table && table_is_in_files(table));
    return context_made(context, list_files(context, table));
}

static bool query_file(Context *context, const Table *table, const WeirFile *file, const char *select) {
    const ScannedFile *scanned =
        file != NULL && file->path != NULL ? map_get(&context->files, text_of(file->path)) : NULL;
    if (scanned == NULL) return context_misuse(context, "weir_query_file needs a file that weir_files gave");
    Binding *binding = context_begin_query(context);
    const Table *single = binding != NULL ? csv_single_table(table, scanned, &binding->arena, context->error) : NULL;
    if (single != NULL && start_query(context, binding, single, select, NULL)) return true;
    if (single != NULL && single->column_count < table->column_count &&
        error_is(context->error, SQLSTATE_UNDEFINED_COLUMN))
        error_write_hint(context->error, "A partition's keys are not in its files.");
    return false;
}

void extension_query_file(weir_context *c, const weir_plan *scan, const WeirFile *file, const char *select) {
    Context *context = ENTER(STAGE_COMMAND);
    const Table *table = context != NULL ? context_scanned_table(context, scan) : NULL;
    if (table != NULL && context_check_text(context, select, "query_file"))
        context_check(context, query_file(context, table, file, select));
}
