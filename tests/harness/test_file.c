/* harness/test_file.c: a SQL test file, as lines and as records. */
#include "harness/test_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

TestFile test_file_read(Run *run, const char *path) {
    TestFile file = {.path = path};
    FILE *stream = fopen(path, "re");
    if (stream == NULL) run_abort(run, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stream) >= 0;)
        run_push(run, &file.lines, run_printf(run, "%.*s", (int)strcspn(line, "\n"), line));
    free(line);
    (void)fclose(stream);
    return file;
}

void test_file_replace_line(TestFile *file, size_t line, const char *text) {
    file->lines.items[line] = (void *)text;
    file->changed = true;
}

void test_file_save(Run *run, const TestFile *file) {
    if (!file->changed) return;
    FILE *stream = fopen(file->path, "we");
    if (stream == NULL || fprintf(stream, "%s\n", run_join(run, file->lines, "\n")) < 0 || fclose(stream) != 0)
        run_abort(run, "cannot write %s: %s", file->path, strerror(errno));
}

void test_file_mark(Run *run, const TestFile *file, size_t line) {
    (void)snprintf(run->score->place, sizeof run->score->place, "%s:%zu", file->path, line + 1);
}

List test_file_lines(Run *run, const TestFile *file, size_t from, size_t to) {
    List lines = {0};
    for (size_t i = from; i < to; i++) run_push(run, &lines, run_expand(run, file->lines.items[i]));
    return lines;
}

static bool names_source(Run *run, const char *words) {
    if (run->source == NULL) run_abort(run, "onlyif and skipif need a source, from repeat or include");
    for (const char *word = run_next_word(run, &words); word != NULL; word = run_next_word(run, &words))
        if (string_equal(word, run->source)) return true;
    return false;
}

static bool is_blank(const char *line) { return text_trim(text_of(line)).length == 0; }

bool test_file_next_record(Run *run, Record *record) {
    List lines = record->file->lines;
    bool applies = true;
    while (record->end < lines.count) {
        record->header = record->end++;
        const char *line = lines.items[record->header];
        if (line[0] == '#' || is_blank(line)) continue;
        test_file_mark(run, record->file, record->header);
        record->arguments = run_expand(run, line);
        record->keyword = run_next_word(run, &record->arguments);
        bool is_only = string_equal(record->keyword, "onlyif");
        if (is_only || string_equal(record->keyword, "skipif")) {
            applies = applies && names_source(run, record->arguments) == is_only;
            continue;
        }
        bool has_body = !string_equal(record->keyword, "include") && !string_equal(record->keyword, "repeat");
        while (has_body && record->end < lines.count && !is_blank(lines.items[record->end])) record->end++;
        if (applies) return true;
        applies = true;
    }
    return false;
}
