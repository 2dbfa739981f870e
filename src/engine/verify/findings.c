/* engine/verify/findings.c: judges answers, and records what they say of the entries. */
#include <math.h>

#include "engine/verify/probe.h"

static const double FLOAT8_TOLERANCE = 1e-14, FLOAT4_TOLERANCE = 1e-6;

bool probe_agrees(TypeId type, const Value *local, const Value *remote, bool is_loose) {
    if (local->is_null || remote->is_null) return local->is_null == remote->is_null;
    if (type_storage(type) == STORAGE_FLOAT && local->real != 0) {
        double tolerance = type == TYPE_FLOAT4 ? FLOAT4_TOLERANCE : FLOAT8_TOLERANCE;
        return value_compare(type, local, remote) == 0 || fabs(remote->real / local->real - 1) <= tolerance;
    }
    return is_loose ? value_compare(type, local, remote) == 0 : value_identical(type, local, remote);
}

static Finding *finding_of(const Probe *probe, const Entry *entry) {
    const Verification *result = probe->verifier->result;
    return &result->findings[list_find(result->dialect->entries, entry)];
}

void probe_pass(Probe *probe, size_t checks) {
    LIST_EACH (const Entry, entry, probe->used) finding_of(probe, entry)->checks += checks;
}

/* The outermost entry is written last. A filter or superset is to blame before the exact entry beside it, which has
 * been tested alone. */
static const Entry *find_culprit(List used) {
    const Entry *culprit = list_last(used);
    LIST_EACH (const Entry, entry, used) {
        if (entry->kind == ENTRY_FILTER || entry->kind == ENTRY_SUPERSET) return entry;
        const char *name = entry->names.items[0];
        if (entry->kind != ENTRY_FORM || string_equal(name, "parameter") || string_equal(name, "literal"))
            culprit = entry;
    }
    return culprit;
}

const char *probe_show(Probe *probe, TypeId type, const Value *value) {
    if (value->is_null) return "NULL";
    Verifier *verifier = probe->verifier;
    Buffer text = {0}, shown = {0};
    bool ok = value_format(verifier->session->environment, type, value, &text, verifier->error) &&
              buffer_check(&text, verifier->error);
    if (ok) buffer_append_quoted(&shown, buffer_text(&text), '\'');
    buffer_free(&text);
    return ok ? buffer_finish_string(&shown, verifier->builder.arena, verifier->error) : NULL;
}

static bool write_rows(Probe *probe, List rows, Buffer *out) {
    LIST_EACH (const List, row, rows) {
        LIST_EACH (const Expr, cell, *row) {
            const char *shown = probe_show(probe, cell->type.id, &cell->constant);
            TRY(shown);
            buffer_printf(out, "%s%s::%s",
                          cell_at > 0  ? ", "
                          : row_at > 0 ? "; "
                                       : "",
                          shown, type_info(cell->type.id)->name);
        }
    }
    return true;
}

bool probe_fail(Probe *probe, List rows, const char *expected, const char *got, const Answer *answer) {
    TRY(expected && got);
    Verifier *verifier = probe->verifier;
    if (probe->used.count == 0) {
        return error_set(verifier->error, SQLSTATE_NOT_SUPPORTED, "the source cannot run the statement %s: %s",
                         answer->sql, got);
    }
    Finding *finding = finding_of(probe, find_culprit(probe->used));
    finding->checks++;
    if (finding->counterexample != NULL) return true;
    Buffer text = {0};
    buffer_append_string(&text, "  values: ");
    bool ok = write_rows(probe, rows, &text);
    buffer_printf(&text, "\n  Weir:   %s\n  source: %s\n  sent:   %s\n", expected, got, answer->sql);
    if (!ok) buffer_free(&text);
    return ok &&
           (finding->counterexample = buffer_finish_string(&text, verifier->result_arena, verifier->error)) != NULL;
}
