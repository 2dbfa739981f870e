/* plan/custom.h: a node whose rows come from a higher floor's callback. */
#pragma once

#include "plan/plan.h"

typedef struct CustomNode CustomNode;
typedef struct CustomRun CustomRun;

/* One run of such a node. */
struct CustomRun {
    const Plan *plan;
    Environment *environment;
    const Value *arguments;
    Arena *arena; /* lasts as long as the run */
    void *state;  /* the callback's own; starts as NULL */
    /* An input's next rows, with the columns of its branch. They last until that input's next. */
    bool (*pull)(CustomRun *run, size_t input, Batch *out, Error *error);
};

struct CustomNode {
    const char *name;
    List arguments; /* of Expr, which name no column: evaluated when a run starts */
    /* Writes up to `*count` rows, with what they point to in `arena`, and sets the count. None is the end. */
    bool (*fill)(CustomRun *run, Vector *columns, size_t *count, Arena *arena, Error *error);
};
