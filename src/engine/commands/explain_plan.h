/* engine/commands/explain_plan.h: describes a plan's nodes for EXPLAIN. */
#pragma once

#include "engine/commands/explain_writer.h"
#include "exec/exec.h"

typedef struct ExplainOptions {
    bool analyze, verbose, costs, timing, summary, is_json;
} ExplainOptions;

typedef struct Explainer {
    ExplainOptions options;
    ExplainWriter writer;
    Builder builder; /* for scratch lists, and the Error */
    Environment *environment;
    const Execution *execution; /* NULL without ANALYZE */
    List remote_scans;          /* of Plan: those met so far */
} Explainer;

MUST_CHECK bool explain_plan(Explainer *explainer, const Plan *root);

/* JSON's "Remote": each remote scan of the plan, with its statement and the rows that it returned. */
void explain_remote_scans(Explainer *explainer);
