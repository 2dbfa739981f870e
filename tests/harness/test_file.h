/* harness/test_file.h: a SQL test file, as lines and as records. */
#pragma once

#include "harness/run.h"

typedef struct TestFile {
    const char *path;
    List lines; /* of strings; recording replaces some */
    bool changed;
} TestFile;

/* Lines `header` up to `end` of a file. */
typedef struct Record {
    TestFile *file;
    size_t header, end;
    const char *keyword;   /* the header's first word */
    const char *arguments; /* the rest of it, expanded */
} Record;

TestFile test_file_read(Run *run, const char *path);
void test_file_replace_line(TestFile *file, size_t line, const char *text);

/* Writes the file back if it has changed. */
void test_file_save(Run *run, const TestFile *file);

/* Moves `record`, which starts as {.file = file}, to the next record that applies to the run's source. */
bool test_file_next_record(Run *run, Record *record);

/* Makes a line the place that failures name. */
void test_file_mark(Run *run, const TestFile *file, size_t line);

/* Lines `from` up to `to`, expanded. */
List test_file_lines(Run *run, const TestFile *file, size_t from, size_t to);
