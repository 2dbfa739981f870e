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
    const Execution *execution;             /* NULL without ANALYZE */
    const char *write_source, *write_sql;   /* a write that is one remote statement; else NULL */
    uint64_t write_changed, write_returned; /* rows */
    List remote_scans;                      /* of RemoteStatistics: those met so far */
    ExecOptions preview;                    /* for selecting partitions, without ANALYZE */
} Explainer;

/* Unless it `is_root`, the plan is an input of the node that is being written. */
MUST_CHECK bool explain_plan(Explainer *explainer, const Plan *plan, bool is_root);

/* JSON's "Remote": each remote scan of the plan, with its statement and the rows that it returned. */
void explain_remote_scans(Explainer *explainer);
