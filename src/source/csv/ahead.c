#include "source/csv/ahead.h"

#include "base/memory.h"

enum { AHEAD_BYTES = 512 << 10 };

struct CsvAhead {
    Job job;
    Workers *workers;
    CsvInput *input;
    Buffer text;
    bool has_ended, has_failed; /* after that text */
    Error failure;
};

static void read_more(void *context) {
    CsvAhead *ahead = context;
    while (!ahead->has_ended && ahead->text.length < AHEAD_BYTES) {
        size_t before = ahead->text.length;
        ahead->has_failed = !csv_input_read(ahead->input, &ahead->text, &ahead->failure);
        ahead->has_ended = ahead->has_failed || ahead->text.length == before;
    }
}

CsvAhead *csv_ahead_start(CsvInput *input, Workers *workers, Error *error) {
    CsvAhead *ahead = memory_alloc(1, sizeof *ahead, error);
    TRY(ahead);
    *ahead = (CsvAhead){{.run = read_more, .context = ahead}, workers, input};
    workers_offer(workers, &ahead->job);
    return ahead;
}

bool csv_ahead_read(CsvAhead *ahead, Buffer *out, Error *error) {
    workers_finish(ahead->workers, &ahead->job);
    if (ahead->has_failed && ahead->text.length == 0) {
        *error = ahead->failure;
        return false;
    }
    buffer_append_text(out, buffer_text(&ahead->text));
    buffer_clear(&ahead->text);
    if (!ahead->has_ended) workers_offer(ahead->workers, &ahead->job);
    return buffer_check(out, error);
}

void csv_ahead_stop(CsvAhead *ahead) {
    if (ahead == NULL) return;
    workers_withdraw(ahead->workers, &ahead->job);
    buffer_free(&ahead->text);
    free(ahead);
}
