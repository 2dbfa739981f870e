/* harness/sqltest.c: runs SQL test files, each in a process of its own. tests/README.md has their format. */
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/database.h"
#include "harness/records.h"
#include "harness/test_file.h"

enum { HANG_SECONDS = 300, OPEN_FOLDERS = 16 };

/* `run` has the score, the mode, the source and the scratch folder. */
static _Noreturn void run_in_child(Run *run, const char *path) {
    alarm(HANG_SECONDS);
    if (run->recording)
        database_make_reference(run);
    else if (weir_open(NULL, &run->weir) != WEIR_OK)
        run_abort(run, "%s", weir_errmsg(run->weir));
    records_run_file(run, path);
    weir_close(run->weir);
    database_drop_all(run);
    exit(EXIT_SUCCESS);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    return remove(path);
}

static void run_once(Run *run, const char *path) {
    char *scratch = run_printf(run, "%s/weir-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    run->scratch = mkdtemp(scratch);
    (void)fflush(stdout);
    size_t failed_before = run->score->failed;
    pid_t child = run->scratch != NULL ? fork() : -1;
    if (child == 0) run_in_child(run, path);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        run_fail(run, "cannot start a run");
    else if (WIFSIGNALED(status))
        run_fail(run, "%s", WTERMSIG(status) == SIGALRM ? "hung" : strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0 && run->score->failed == failed_before)
        run_fail(run, "the run ended with status %d", WEXITSTATUS(status));
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void run_repeats(Score *score, bool recording, const char *path) {
    Run run = {.score = score, .recording = recording};
    TestFile file = test_file_read(&run, path);
    Record first = {.file = &file};
    bool repeats = test_file_next_record(&run, &first) && string_equal(first.keyword, "repeat");
    const char *sources = repeats ? first.arguments : "";
    do {
        run.source = run_next_word(&run, &sources);
        run_once(&run, path);
    } while (sources[0] != '\0' && !recording);
    arena_free(&run.arena);
}

static int compare_entries(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

static void run_paths(Score *score, bool recording, char **paths) {
    FTS *walk = fts_open(paths, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (walk == NULL) abort();
    for (const FTSENT *entry = fts_read(walk); entry != NULL; entry = fts_read(walk)) {
        if (entry->fts_errno != 0) {
            printf("FAIL %s: %s\n", entry->fts_path, strerror(entry->fts_errno));
            score->failed++;
        } else if (entry->fts_info == FTS_F && text_ends_with(text_of(entry->fts_name), ".test")) {
            run_repeats(score, recording, entry->fts_path);
        }
    }
    fts_close(walk);
}

int main(int argc, char **argv) {
    bool recording = argc > 1 && string_equal(argv[1], "--record");
    char **paths = argv + 1 + recording;
    if (paths[0] == NULL || paths[0][0] == '-') {
        (void)fputs("usage: sqltest [--record] FILE-OR-FOLDER...\n", stderr);
        return 2;
    }
    Score *score = mmap(NULL, sizeof *score, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (score == MAP_FAILED) abort();
    run_paths(score, recording, paths);
    if (!recording) printf("%zu passed, %zu failed\n", score->passed, score->failed);
    return score->failed == 0 && (recording || score->passed > 0) ? EXIT_SUCCESS : EXIT_FAILURE;
}
