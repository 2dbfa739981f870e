/* engine/commands/explain.c: EXPLAIN. */
#include "engine/write/explain.h"
#include "engine/commands/command.h"
#include "engine/commands/explain_plan.h"
#include "engine/offload/offload.h"
#include "types/integer.h"

static bool read_format(const AstOption *option, ExplainOptions *options, Error *error) {
    const char *format = option->value;
    if (format == NULL) return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "format requires a parameter");
    options->is_json = string_equal_folded(format, "json");
    if (options->is_json || string_equal_folded(format, "text")) return true;
    bool is_known = string_equal_folded(format, "xml") || string_equal_folded(format, "yaml");
    error_write(error, option->position, is_known ? SQLSTATE_NOT_SUPPORTED : SQLSTATE_INVALID_PARAMETER_VALUE,
                "EXPLAIN format \"%s\" is not supported", format);
    return error_hint(error, "The formats are text and json.");
}

static bool read_options(List given, ExplainOptions *out, Error *error) {
    /* Weir has no buffers or log to report on, and those options add nothing. */
    enum { ANALYZE, VERBOSE, COSTS, TIMING, SUMMARY };
    static const char *const names[] = {"analyze", "verbose", "costs", "timing",
                                        "summary", "buffers", "wal",   "settings"};
    bool is_given[COUNT_OF(names)] = {0}, is_on[COUNT_OF(names)] = {0};
    *out = (ExplainOptions){0};
    LIST_EACH (const AstOption, option, given) {
        if (string_equal(option->name, "format")) {
            TRY(read_format(option, out, error));
            continue;
        }
        size_t i = 0;
        while (i < COUNT_OF(names) && !string_equal(names[i], option->name)) i++;
        if (i == COUNT_OF(names))
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "unrecognized EXPLAIN option \"%s\"",
                            option->name);
        is_given[i] = is_on[i] = true;
        if (option->value != NULL && !boolean_parse(text_of(option->value), &is_on[i]))
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "%s requires a Boolean value",
                            option->name);
    }
    out->analyze = is_on[ANALYZE];
    out->verbose = is_on[VERBOSE];
    out->costs = is_on[COSTS] || !is_given[COSTS];
    out->timing = is_given[TIMING] ? is_on[TIMING] : out->analyze;
    out->summary = is_given[SUMMARY] ? is_on[SUMMARY] : out->analyze;
    return out->analyze || !out->timing ||
           error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "EXPLAIN option TIMING requires ANALYZE");
}

bool explain_bind(Binding *binding, const AstStatement *ast, Error *error) {
    const Command *explain = binding->command;
    ExplainOptions options;
    const AstStatement *inner = ast->explain.statement;
    TRY((inner->kind == STATEMENT_DECLARE ? binding_bind_query(binding, inner->declare.query)
                                          : binding_bind(binding, inner, error)) &&
        read_options(ast->explain.options, &options, error));
    bool creates = binding->ast->kind == STATEMENT_CREATE_TABLE_AS || binding->ast->kind == STATEMENT_CACHE_TABLE;
    if (creates && options.analyze)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "EXPLAIN ANALYZE of %s is not supported",
                         ast_statement_name(binding->ast->kind));
    if (binding->query.plan == NULL && binding->write == NULL)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "EXPLAIN of %s is not supported",
                         ast_statement_name(binding->ast->kind));
    binding->ast = ast;
    binding->command = explain;
    return binding_set_outputs(binding, options.is_json ? TYPE_JSON : TYPE_TEXT, NAMES("QUERY PLAN"), error);
}

static bool analyze(Portal *portal, Explainer *explainer, Error *error) {
    if (portal->binding->write != NULL) return explain_write_analyze(portal, explainer, error);
    TRY(portal->execution = portal_execute(portal, explainer->options.timing, error));
    for (Batch batch = {.row_count = 1}; batch.row_count > 0;) TRY(offload_next(portal, &batch, error));
    explainer->execution = portal->execution;
    return true;
}

static bool write_report(Explainer *explainer, const Portal *portal, int64_t execution_micros) {
    const Binding *binding = portal->binding;
    ExplainWriter *writer = &explainer->writer;
    writer_open(writer, NULL, '[');
    writer_open(writer, NULL, '{');
    TRY(binding->write != NULL ? explain_write(explainer, binding->write)
                               : explain_plan(explainer, offload_query(portal)->plan, true));
    if (portal->offload_note != NULL) writer_string(writer, "Offload", portal->offload_note);
    if (writer->is_json) explain_remote_scans(explainer);
    if (explainer->options.verbose) {
        LIST_EACH (const char, rule, binding->rules_fired) {
            buffer_append_string(&writer->value, rule);
            writer_item(writer, "Rules");
        }
        writer_end_list(writer);
    }
    if (explainer->options.summary) {
        writer_number(writer, "Planning Time", (double)binding->planning_micros / 1000, 3, " ms");
        if (explainer->options.analyze)
            writer_number(writer, "Execution Time", (double)execution_micros / 1000, 3, " ms");
    }
    writer_close(writer, '}');
    writer_close(writer, ']');
    return true;
}

/* JSON is one row, and text a row for each line. */
static bool add_rows(Portal *portal, ExplainWriter *writer, Error *error) {
    const char *report = buffer_string(&writer->out, error);
    TRY(report);
    if (writer->is_json) return portal_add_row(portal, &report, error);
    for (char *rest = writer->out.data; rest != NULL && *rest != '\0';) {
        const char *line = strsep(&rest, "\n");
        TRY(portal_add_row(portal, &line, error));
    }
    return true;
}

bool explain_run(Portal *portal, const AstStatement *ast, Error *error) {
    Binding *binding = portal->binding;
    Explainer explainer = {.environment = &portal->connection->environment};
    TRY(read_options(ast->explain.options, &explainer.options, error));
    TRY(binding->write != NULL ? change_prepare(portal, binding->write, error) : binding_optimize(binding, error));
    TRY(offload_choose(portal, error));
    explainer.preview = (ExecOptions){portal->context, &portal->connection->session};
    explainer.builder = binding->builder;
    explainer.builder.arena = &portal->arena;
    explainer.builder.error = error;
    explainer.writer.is_json = explainer.options.is_json;

    int64_t started = clock_monotonic();
    if (explainer.options.analyze) TRY(analyze(portal, &explainer, error));
    bool done =
        write_report(&explainer, portal, clock_monotonic() - started) && add_rows(portal, &explainer.writer, error);
    writer_free(&explainer.writer);
    return done;
}
