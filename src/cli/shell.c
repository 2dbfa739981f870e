/* cli/shell.c: the interactive shell, with libedit's line editing and history. */
#include "cli/shell.h"

#include <histedit.h>
#include <stdlib.h>

#include "cli/complete.h"
#include "cli/interrupt.h"
#include "cli/script.h"
#include "engine/secret.h"

enum { HISTORY_ENTRIES = 1000, MOST_CANDIDATES_LISTED = 100, LIST_WIDTH = 80 };

typedef struct Shell {
    Script script;
    EditLine *editor;
    History *history;
    Buffer history_path; /* empty if history is not kept */
    Buffer entry;        /* the lines typed since the last whole statement */
} Shell;

static Shell *shell_of(EditLine *editor) {
    void *shell = NULL;
    el_get(editor, EL_CLIENTDATA, &shell);
    return shell;
}

static const char *prompt(EditLine *editor) {
    return shell_of(editor)->script.waiting.length > 0 ? "weir-> " : "weir=> ";
}

static void list_candidates(List candidates) {
    size_t column = LIST_WIDTH;
    LIST_EACH (const char, candidate, candidates) {
        if (candidate_at == MOST_CANDIDATES_LISTED) {
            (void)printf("\n... and %zu more", candidates.count - candidate_at);
            break;
        }
        size_t width = strlen(candidate) + 2;
        bool wraps = column + width > LIST_WIDTH;
        (void)printf("%s%s", wraps ? "\n" : "  ", candidate);
        column = (wraps ? 0 : column) + width;
    }
    (void)printf("\n");
}

static unsigned char apply_completion(EditLine *editor, const Completion *completion) {
    if (completion->candidates.count == 0) return CC_REFRESH_BEEP;
    if (completion->addition[0] != '\0') return el_insertstr(editor, completion->addition) == 0 ? CC_REFRESH : CC_ERROR;
    list_candidates(completion->candidates);
    return CC_REDISPLAY;
}

static unsigned char on_tab(EditLine *editor, int key) {
    Shell *shell = shell_of(editor);
    const LineInfo *line = el_line(editor);
    Text typed = {line->buffer, (size_t)(line->cursor - line->buffer)};
    /* Pasted SQL is often indented with tabs. */
    if (text_trim(typed).length == 0) return el_insertstr(editor, "    ") == 0 ? CC_REFRESH : CC_ERROR;

    Error error;
    Arena arena = {0};
    Completion completion;
    const char *statement = arena_printf(&arena, &error, "%.*s%.*s", TEXT_ARGS(buffer_text(&shell->script.waiting)),
                                         (int)(line->lastchar - line->buffer), line->buffer);
    size_t cursor = shell->script.waiting.length + typed.length;
    bool found =
        statement != NULL && complete_word(&arena, shell->script.client, statement, cursor, &completion, &error);
    unsigned char action = found ? apply_completion(editor, &completion) : CC_ERROR;
    arena_free(&arena);
    return action;
}

static void load_history(Shell *shell) {
    Error ignored;
    HistEvent event;
    history(shell->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(shell->history, &event, H_SETUNIQUE, 1);
    const char *path = getenv("WEIR_HISTORY"), *home = getenv("HOME");
    if (path != NULL)
        buffer_append_string(&shell->history_path, path);
    else if (home != NULL)
        buffer_printf(&shell->history_path, "%s/.weir_history", home);
    if (buffer_string(&shell->history_path, &ignored) == NULL) buffer_clear(&shell->history_path);
    if (shell->history_path.length > 0) history(shell->history, &event, H_LOAD, shell->history_path.data);
}

/* Adds the lines just typed to the history as one entry, unless they hold a password. */
static void remember_entry(Shell *shell) {
    Error ignored;
    HistEvent event;
    size_t start = 0, end = 0;
    Buffer *entry = &shell->entry;
    while (entry->length > 0 && ascii_is_space(entry->data[entry->length - 1])) entry->length--;
    if (entry->length > 0 && !secret_find(buffer_text(entry), 0, &start, &end) && buffer_string(entry, &ignored)) {
        history(shell->history, &event, H_ENTER, entry->data);
        if (shell->history_path.length > 0) history(shell->history, &event, H_SAVE, shell->history_path.data);
    }
    buffer_clear(entry);
}

static void set_up_editor(Shell *shell) {
    EditLine *editor = shell->editor;
    el_set(editor, EL_CLIENTDATA, shell);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, shell->history);
    el_set(editor, EL_ADDFN, "weir-complete", "Complete a keyword or a name", on_tab);
    el_set(editor, EL_BIND, "^I", "weir-complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_source(editor, NULL);
}

static void take_line(Shell *shell, Text line) {
    Script *script = &shell->script;
    if (text_is(text_trim(line), "\\q")) buffer_clear(&script->waiting);
    if (script->waiting.length == 0) script->lines_done = 0;
    buffer_append_text(&shell->entry, line);
    if (!script_feed(script, line) || script->waiting.length == 0) remember_entry(shell);
}

static void read_lines(Shell *shell) {
    while (!shell->script.client->quit) {
        int length = 0;
        interrupt_forget();
        const char *line = el_gets(shell->editor, &length);
        if (line != NULL) {
            take_line(shell, text_of(line));
            continue;
        }
        (void)puts(interrupt_is_pending() ? "^C" : "\\q");
        if (!interrupt_is_pending()) return;
        buffer_clear(&shell->script.waiting);
        buffer_clear(&shell->entry);
        el_reset(shell->editor);
    }
}

bool shell_run(Client *client) {
    Error error;
    Shell shell = {.script = {.client = client}, .editor = el_init("weir", stdin, stdout, stderr)};
    shell.history = history_init();
    bool ok = (shell.editor != NULL && shell.history != NULL) || error_out_of_memory(&error);
    ok = ok && output_printf(&error, "Weir %s. Type \\? for help, and \\q to quit.\n", weir_version());
    if (ok) {
        load_history(&shell);
        set_up_editor(&shell);
        read_lines(&shell);
    }
    if (shell.editor != NULL) el_end(shell.editor);
    if (shell.history != NULL) history_end(shell.history);
    script_free(&shell.script);
    buffer_free(&shell.entry);
    buffer_free(&shell.history_path);
    return ok || report_error(&error);
}
