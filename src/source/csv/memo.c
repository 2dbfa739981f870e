#include "source/csv/memo.h"

#include <pthread.h>
#include <time.h>

#include "base/memory.h"
#include "source/files/io.h"

enum { REMEMBERED_FILES = 64 };

/* File times are coarse, so a younger file could change again and keep its time. */
enum { LEAST_AGE_SECONDS = 3 };

struct CsvMemo {
    pthread_mutex_t mutex;
    CsvDocument *files[REMEMBERED_FILES]; /* none of them open */
    size_t next;
};

static void forget(CsvDocument *document) {
    if (document != NULL) arena_free(&document->arena);
    free(document);
}

static void destroy(void *object) {
    CsvMemo *memo = object;
    for (size_t i = 0; i < REMEMBERED_FILES; i++) forget(memo->files[i]);
    pthread_mutex_destroy(&memo->mutex);
}

CsvMemo *csv_memo_create(Arena *arena, Error *error) {
    CsvMemo *memo = arena_alloc(arena, sizeof *memo, error);
    TRY(memo);
    pthread_mutex_init(&memo->mutex, NULL);
    return arena_defer(arena, destroy, memo, error) ? memo : NULL;
}

static bool copy_findings(const CsvDocument *from, CsvDocument *to, Error *error) {
    Arena *arena = &to->arena;
    CsvLayout *layout = &to->layout;
    size_t count = layout->column_count = from->layout.column_count;
    layout->delimiter = from->layout.delimiter;
    layout->spaces_fields = from->layout.spaces_fields;
    layout->title_lines = from->layout.title_lines;
    layout->lines_above = from->layout.lines_above;
    TRY(layout->names = arena_array(arena, count, sizeof *layout->names, error));
    for (size_t i = 0; i < count; i++) TRY(layout->names[i] = arena_strdup(arena, from->layout.names[i], error));
    to->survey.rows = from->survey.rows;
    TRY(to->survey.styles = arena_copy(arena, from->survey.styles, count * sizeof(CsvStyle), error));
    to->subheader = from->subheader;
    if (to->subheader.warning != NULL) TRY(to->subheader.warning = arena_strdup(arena, to->subheader.warning, error));
    return from->totals == NULL || (to->totals = arena_strdup(arena, from->totals, error)) != NULL;
}

static bool is_same_file(const CsvDocument *a, const CsvDocument *b) {
    return io_is_unchanged(&a->status, &b->status) && a->status.st_ctime == b->status.st_ctime &&
           string_equal(a->layout.path, b->layout.path);
}

bool csv_memo_recall(CsvMemo *memo, CsvDocument *document, bool *is_known, Error *error) {
    const CsvDocument *known = NULL;
    pthread_mutex_lock(&memo->mutex);
    for (size_t i = 0; i < REMEMBERED_FILES && known == NULL; i++) {
        if (memo->files[i] != NULL && is_same_file(memo->files[i], document)) known = memo->files[i];
    }
    *is_known = known != NULL;
    bool is_copied = known == NULL || copy_findings(known, document, error);
    pthread_mutex_unlock(&memo->mutex);
    return is_copied;
}

void csv_memo_remember(CsvMemo *memo, const CsvDocument *document) {
    if (time(NULL) - document->status.st_ctime < LEAST_AGE_SECONDS) return;
    Error ignored;
    CsvDocument *copy = memory_alloc(1, sizeof *copy, &ignored);
    if (copy == NULL) return;
    copy->status = document->status;
    copy->layout.path = arena_strdup(&copy->arena, document->layout.path, &ignored);
    if (copy->layout.path != NULL && copy_findings(document, copy, &ignored)) {
        pthread_mutex_lock(&memo->mutex);
        CsvDocument *oldest = memo->files[memo->next];
        memo->files[memo->next] = copy;
        memo->next = (memo->next + 1) % REMEMBERED_FILES;
        pthread_mutex_unlock(&memo->mutex);
        copy = oldest;
    }
    forget(copy);
}
