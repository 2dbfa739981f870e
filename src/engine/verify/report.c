#include "engine/verify/report.h"

#include "base/utf8.h"
#include "engine/connection.h"
#include "engine/verify/verify.h"

enum { PLACE_WIDTH = 26, MOST_ENTRY_CHARACTERS = 72 };

static void write_row(const Finding *finding, Buffer *out) {
    const Entry *entry = finding->entry;
    const char *slash = strrchr(entry->file, '/');
    size_t start = out->length;
    buffer_printf(out, "%s:%d ", slash != NULL ? slash + 1 : entry->file, entry->line);
    buffer_append_repeated(out, ' ', PLACE_WIDTH - MIN(PLACE_WIDTH, out->length - start));
    Text text = text_of(entry->text);
    size_t shown = utf8_offset(text, MOST_ENTRY_CHARACTERS);
    buffer_printf(out, "%-8s %7zu  %.*s%s\n",
                  finding->counterexample != NULL ? "WRONG"
                  : finding->checks > 0           ? "ok"
                                                  : "untested",
                  finding->checks, (int)shown, text.data, shown < text.length ? "..." : "");
}

/* Returns how many entries are wrong. One that says `local` promises nothing. */
static size_t write_report(const Verification *result, Buffer *out) {
    size_t right = 0, wrong = 0, untested = 0;
    const Finding *end = result->findings + result->dialect->entries.count;
    buffer_printf(out, "%-*s%-8s %7s  %s\n", PLACE_WIDTH, "line", "result", "checks", "entry");
    for (const Finding *finding = result->findings; finding < end; finding++) {
        if (finding->entry->parts.count == 0) continue;
        write_row(finding, out);
        ++*(finding->counterexample != NULL ? &wrong : finding->checks > 0 ? &right : &untested);
    }
    for (const Finding *finding = result->findings; finding < end; finding++) {
        const Entry *entry = finding->entry;
        if (finding->counterexample == NULL) continue;
        buffer_printf(out, "\n%s:%d: %s\n%s", entry->file, entry->line, entry->text, finding->counterexample);
    }
    buffer_printf(out, "\nDialect %s: %zu ok, %zu wrong, %zu untested, in %zu statements.\n",
                  dialect_name(result->dialect), right, wrong, untested, result->statement_count);
    if (untested > 0)
        buffer_append_string(
            out, "Untested entries change the source, or need a column, a database or a query of another kind.\n");
    return wrong;
}

bool verify_report(VerifyRequest request, Arena *arena, Text *report, size_t *wrong, Error *error) {
    const char *name = request.name != NULL ? request.name : source_name_from_uri(request.uri, arena, error);
    SourceOption read_only = {"read_only"}, dialect = {"dialect", request.dialect};
    List options = {0};
    TRY(name && list_push(arena, &options, &read_only, error));
    if (request.dialect != NULL) TRY(list_push(arena, &options, &dialect, error));
    Source *source = source_create(name, request.uri, options, error);
    Engine *engine = source != NULL && source_probe(source, error) ? engine_open(NULL, error) : NULL;
    Connection *connection = engine != NULL ? connection_open(engine, ENGINE_ADMINISTRATOR, error) : NULL;
    if (connection != NULL) connection_start_request(connection);
    Verification result;
    Buffer text = {0};
    bool ok = connection != NULL && verify_source(&connection->session, source, arena, &result, error);
    if (ok) *wrong = write_report(&result, &text);
    connection_close(connection);
    source_release(source);
    engine_close(engine);
    return ok && buffer_finish(&text, arena, report, error);
}
