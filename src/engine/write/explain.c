#include "engine/write/explain.h"

#include <stdio.h>

#include "engine/names.h"
#include "engine/write/with.h"

enum { FIELD_INDENT = 2 };

bool explain_write_analyze(Portal *portal, Explainer *explainer, Error *error) {
    Target target = {portal};
    WriteRun run = {&target, portal->binding->write, explainer->options.timing};
    TRY(with_writes_run(portal, error) && change_execute(&run, error));
    explainer->execution = run.execution;
    explainer->write_changed = target.count;
    explainer->write_returned = portal->rows.count;
    portal->rows = (List){0};
    return true;
}

static void write_heading(Explainer *explainer, const PreparedWrite *write) {
    ExplainWriter *writer = &explainer->writer;
    const Table *table = write->plan->table;
    const Plan *rows = write->plan->rows.plan;
    char operation[PORTAL_TAG_SIZE];
    (void)snprintf(operation, sizeof operation, "%s", write->plan->overwrite != NULL ? "OVERWRITE" : write->command);
    for (char *at = operation + 1; *at != '\0'; at++) *at = ascii_lower(*at);
    if (writer->is_json) {
        writer_string(writer, "Node Type", "ModifyTable");
        writer_string(writer, "Operation", operation);
        writer_string(writer, "Schema", table->schema);
        writer_string(writer, "Relation Name", table->name);
        if (!explainer->options.costs) return;
        writer_number(writer, "Startup Cost", rows->startup_cost, 2, "");
        writer_number(writer, "Total Cost", rows->total_cost, 2, "");
        writer_number(writer, "Plan Rows", 0, 0, "");
        writer_number(writer, "Plan Width", 0, 0, "");
        return;
    }
    buffer_printf(&writer->out, "%s on %s.", operation, table->schema);
    names_append_quoted(&writer->out, table->name);
    if (explainer->options.costs) {
        buffer_append_string(&writer->out, "  (cost=");
        writer_append_fixed(&writer->out, rows->startup_cost, 2);
        buffer_append_string(&writer->out, "..");
        writer_append_fixed(&writer->out, rows->total_cost, 2);
        buffer_append_string(&writer->out, " rows=0 width=0)");
    }
    buffer_append_char(&writer->out, '\n');
    writer->indent += FIELD_INDENT;
}

static void write_list_item(ExplainWriter *writer, const char *key, const char *text) {
    if (text == NULL) return;
    buffer_append_string(&writer->value, text);
    (writer->is_json ? writer_item : writer_value)(writer, key);
}

bool explain_write(Explainer *explainer, const PreparedWrite *write) {
    ExplainWriter *writer = &explainer->writer;
    size_t indent = writer->indent;
    writer_open(writer, "Plan", '{');
    write_heading(explainer, write);
    if (explainer->options.analyze) writer_number(writer, "Rows Changed", (double)explainer->write_changed, 0, "");
    if (write->is_whole) {
        explainer->write_source = write->plan->table->source->name;
        explainer->write_sql = write->statements[0].text;
        writer_string(writer, "Remote SQL", explainer->write_sql);
    } else {
        for (size_t i = 0; i < write->plan->changes.count; i++)
            write_list_item(writer, "Row SQL", write->statements[i].text);
        writer_end_list(writer);
        write_list_item(writer, "Kept Local", write->refusal);
        writer_end_list(writer);
        writer_open(writer, "Plans", '[');
        TRY(explain_plan(explainer, write->plan->rows.plan, false));
        writer_close(writer, ']');
    }
    writer_close(writer, '}');
    writer->indent = indent;
    return true;
}
