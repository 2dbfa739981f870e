/* harness/answer.h: what Weir or the reference says to a query, in the form that test files use. */
#pragma once

#include "harness/run.h"

typedef struct Answer {
    const char *sqlstate; /* NULL on success */
    const char *message;  /* with its detail and hint */
    const char *names, *types;
    List rows; /* of lines */
} Answer;

/* Asks the reference while recording, and Weir otherwise. */
Answer answer_query(Run *run, const char *sql);

/* For any number of statements; the answer has no rows. */
Answer answer_script(Run *run, const char *sql);

typedef struct AnswerShape {
    bool rowsort, names, types;
} AnswerShape;

/* The lines that follow "----". */
List answer_lines(Run *run, const Answer *answer, AnswerShape shape);

/* What follows "-->". */
const char *answer_inline(Run *run, const Answer *answer, bool with_type);

/* Sorts the lines from `first` on. */
void answer_sort(List lines, size_t first);
