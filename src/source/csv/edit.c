#include "source/csv/edit.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "source/csv/folder.h"
#include "source/csv/notes.h"
#include "source/csv/rewrite.h"
#include "source/csv/transaction.h"
#include "source/write_state.h"

/* New rows are read back from the log in runs of about this size. */
enum { MOST_SPAN_BYTES = 1 << 20 };

struct CsvEdit {
    SourceLease *lease;
    FileStore *store;
    CsvLog log;
    List revisions;    /* of CsvRevision */
    Map by_path;       /* a file's, or a folder's for its new file */
    CsvRevision *last; /* of the last row id */
    size_t last_number;
    List removed; /* of paths */
    Arena arena;
};

CsvEdit *csv_edit_of(SourceWrite *write, Error *error) {
    CsvTransaction *transaction = write->lease->connection->state;
    if (transaction->edit != NULL) return transaction->edit;
    TRY(transaction->edit = memory_alloc(1, sizeof *transaction->edit, error));
    *transaction->edit = (CsvEdit){write->lease, transaction->store, {transaction->store, -1}};
    return transaction->edit;
}

void csv_edit_free(CsvEdit *edit) {
    if (edit == NULL) return;
    LIST_EACH (CsvRevision, revision, edit->revisions) buffer_free(&revision->changes);
    csv_log_free(&edit->log);
    arena_free(&edit->arena);
    free(edit);
}

static const Cancel *cancel_of(const CsvEdit *edit) { return edit->lease->session->environment->cancel; }

static CsvRevision *revision_of(CsvEdit *edit, const CsvTable *table, const char *path, Error *error) {
    Arena *arena = &edit->arena;
    CsvRevision *revision = map_get(&edit->by_path, text_of(path));
    if (revision != NULL) return revision;
    TRY(revision = arena_alloc(arena, sizeof *revision, error));
    *revision = (CsvRevision){arena_strdup(arena, path, error), table};
    TRY(revision->path && list_push(arena, &edit->revisions, revision, error));
    return map_put(arena, &edit->by_path, text_of(revision->path), revision, error) ? revision : NULL;
}

static bool is_there(CsvEdit *edit, const char *path, bool *out, Error *error) {
    int descriptor;
    TRY(file_view_read(file_store_view(edit->store), path, &descriptor, error));
    *out = descriptor >= 0;
    if (*out) close(descriptor);
    return true;
}

/* ---- Rows ---- */

static bool add_change(CsvRevision *revision, CsvChange change, Error *error) {
    buffer_append(&revision->changes, &change, sizeof change);
    return buffer_check(&revision->changes, error);
}

static bool append(CsvEdit *edit, CsvRevision *revision, const Batch *rows, Error *error) {
    Buffer *changes = &revision->changes;
    for (size_t i = 0; i < rows->row_count; i++) {
        CsvSpan span;
        TRY(csv_log_add(&edit->log, rows, rows->rows[i], NULL, &span, error));
        CsvChange *last = changes->length > 0 ? (CsvChange *)(changes->data + changes->length) - 1 : NULL;
        if (last != NULL && last->line == CSV_APPENDED && last->span.offset + last->span.length == span.offset &&
            last->span.length < MOST_SPAN_BYTES) {
            last->span.length += span.length;
        } else {
            TRY(add_change(revision, (CsvChange){CSV_APPENDED, span}, error));
        }
    }
    return true;
}

bool csv_edit_append(CsvEdit *edit, const CsvTable *table, const char *path, const Batch *rows, Error *error) {
    CsvRevision *revision = revision_of(edit, table, path, error);
    return revision != NULL && append(edit, revision, rows, error);
}

/* Names sort in the order in which they were made. */
static const char *name_new_file(CsvEdit *edit, const char *folder, Error *error) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (int64_t micros = (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;; micros++) {
        const char *path = arena_printf(&edit->arena, error, "%s/part-%" PRId64 ".csv", folder, micros);
        bool is_taken;
        TRY(path && is_there(edit, path, &is_taken, error));
        if (!is_taken && map_get(&edit->by_path, text_of(path)) == NULL) return path;
    }
}

bool csv_edit_insert(CsvEdit *edit, const CsvTable *table, const char *folder, const Batch *rows, Error *error) {
    if (rows->row_count == 0) return true;
    CsvRevision *revision = map_get(&edit->by_path, text_of(folder));
    if (revision == NULL) {
        const char *path = name_new_file(edit, folder, error);
        TRY(path && (revision = revision_of(edit, table, path, error)));
        revision->is_new = true;
        TRY(map_put(&edit->arena, &edit->by_path, (Text){path, strlen(folder)}, revision, error));
    }
    return append(edit, revision, rows, error);
}

static bool change_row(CsvEdit *edit, const CsvTable *table, int64_t id, CsvSpan span, Error *error) {
    size_t number = (size_t)(id >> CSV_LINE_BITS);
    if (edit->last == NULL || edit->last_number != number) {
        TRY(edit->last = revision_of(edit, table, file_view_path(file_store_view(edit->store), number), error));
        edit->last_number = number;
    }
    return add_change(edit->last, (CsvChange){(uint64_t)id & ((UINT64_C(1) << CSV_LINE_BITS) - 1), span}, error);
}

bool csv_edit_update(CsvEdit *edit, const CsvTable *table, const int64_t *ids, const size_t *positions,
                     const Batch *rows, Error *error) {
    for (size_t i = 0; i < rows->row_count; i++) {
        CsvSpan span;
        TRY(csv_log_add(&edit->log, rows, rows->rows[i], positions, &span, error));
        TRY(change_row(edit, table, ids[rows->rows[i]], span, error));
    }
    return true;
}

bool csv_edit_delete(CsvEdit *edit, const CsvTable *table, const int64_t *ids, const Batch *rows, Error *error) {
    for (size_t i = 0; i < rows->row_count; i++) TRY(change_row(edit, table, ids[rows->rows[i]], (CsvSpan){0}, error));
    return true;
}

/* ---- Whole files ---- */

bool csv_edit_truncate(CsvEdit *edit, const CsvTable *table, const char *path, Error *error) {
    CsvRevision *revision = revision_of(edit, table, path, error);
    TRY(revision);
    revision->is_truncated = true;
    return true;
}

bool csv_edit_clear(CsvEdit *edit, const char *folder, Error *error) {
    return csv_folder_parts(file_store_view(edit->store), folder, &edit->arena, &edit->removed, error);
}

bool csv_edit_create(CsvEdit *edit, const CsvTable *table, const char *path, Error *error) {
    bool is_taken;
    TRY(is_there(edit, path, &is_taken, error));
    if (is_taken) return error_set(error, SQLSTATE_DUPLICATE_TABLE, "file \"%s\" already exists", path);
    edit->lease->has_defined = true;
    return csv_rewrite(&(CsvRevision){path, table, .is_new = true, .declares_types = true}, &edit->log, cancel_of(edit),
                       error);
}

static bool remove_file(CsvEdit *edit, const char *path, Error *error) {
    return file_store_remove(edit->store, path, error) && csv_notes_remove(edit->store, path, error);
}

bool csv_edit_drop(CsvEdit *edit, const char *path, Error *error) {
    edit->lease->has_defined = true;
    return remove_file(edit, path, error);
}

bool csv_edit_stage(CsvEdit *edit, Error *error) {
    LIST_EACH (CsvRevision, revision, edit->revisions) {
        TRY(cancel_check(cancel_of(edit), error) && csv_rewrite(revision, &edit->log, cancel_of(edit), error));
        buffer_free(&revision->changes);
    }
    LIST_EACH (const char, path, edit->removed) TRY(remove_file(edit, path, error));
    return true;
}
