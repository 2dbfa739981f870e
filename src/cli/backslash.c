/* cli/backslash.c: the commands that start with a backslash. Those that describe the catalog are SHOW statements. */
#include "cli/backslash.h"

/* The name is in SQL's own syntax, quotes and all, so it goes into the statement as it was typed. */
static bool show(Client *client, const char *what, Text name, EmptyResult empty) {
    Error error;
    Buffer buffer = {0};
    buffer_printf(&buffer, "SHOW %s%s%.*s", what, name.length > 0 ? " FROM " : "", TEXT_ARGS(name));
    const char *sql = buffer_string(&buffer, &error);
    bool ok = sql != NULL ? client_run(client, sql, (Origin){0}, empty) : report_error(&error);
    buffer_free(&buffer);
    return ok;
}

static bool list_tables(Client *client, Text schema) {
    if (text_ends_with(schema, ".*")) schema.length -= strlen(".*");
    return show(client, "TABLES", schema, EMPTY_SHOWN);
}

static bool list_indexes(Client *client, Text table) { return show(client, "INDEXES", table, EMPTY_SHOWN); }

static bool list_sources(Client *client, Text argument) { return show(client, "SOURCES", argument, EMPTY_SHOWN); }

static bool describe(Client *client, Text table) {
    if (table.length == 0 || text_ends_with(table, ".*")) return list_tables(client, table);
    return show(client, "COLUMNS", table, EMPTY_SHOWN) && show(client, "INDEXES", table, EMPTY_HIDDEN);
}

static bool refuse(const char *what, Text value, const char *hint) {
    Error error;
    error_write(&error, 0, SQLSTATE_SYNTAX_ERROR, "%s \"%.*s\"", what, TEXT_ARGS(value));
    error_write_hint(&error, "%s", hint);
    return report_error(&error);
}

static bool set_timing(Client *client, Text value) {
    Error error;
    if (value.length > 0 && !text_is_folded(value, "on") && !text_is_folded(value, "off"))
        return refuse("invalid value", value, "\\timing takes on or off.");
    client->timing = value.length == 0 ? !client->timing : text_is_folded(value, "on");
    return !client->format->prints_tags || output_printf(&error, "Timing is %s.\n", client->timing ? "on" : "off") ||
           report_error(&error);
}

static bool quit(Client *client, Text argument) {
    client->quit = true;
    return true;
}

static bool help(Client *client, Text argument) {
    Error error;
    for (const BackslashCommand *command = backslash_commands; command->name != NULL; command++) {
        const char *usage = command->argument != NULL ? command->argument : "";
        if (!output_printf(&error, "  %-8s %-9s %s\n", command->name, usage, command->summary))
            return report_error(&error);
    }
    return output_printf(&error, "SQL ends with a semicolon. Tab completes names, and Ctrl-C cancels.\n") ||
           report_error(&error);
}

const BackslashCommand backslash_commands[] = {
    {"\\d", "[TABLE]", "describe a table or view, or list them all", describe},
    {"\\dt", "[SOURCE]", "list tables and views", list_tables},
    {"\\di", "[TABLE]", "list indexes", list_indexes},
    {"\\dn", NULL, "list sources", list_sources},
    {"\\timing", "[on|off]", "show how long each statement takes", set_timing},
    {"\\?", NULL, "show this help", help},
    {"\\q", NULL, "quit", quit},
    {0},
};

bool backslash_run(Client *client, Text line) {
    line = text_trim(line);
    if (text_ends_with(line, ";")) line.length--;
    size_t end = 0;
    while (end < line.length && !ascii_is_space(line.data[end])) end++;
    Text name = text_slice(line, 0, end), argument = text_trim(text_slice(line, end, line.length));
    for (const BackslashCommand *command = backslash_commands; command->name != NULL; command++) {
        if (!text_is(name, command->name)) continue;
        if (command->argument == NULL && argument.length > 0)
            return refuse("unexpected argument", argument, "\\? lists the commands.");
        return command->run(client, argument);
    }
    return refuse("unknown command", name, "\\? lists the commands.");
}
