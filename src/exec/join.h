/* exec/join.h: the state of a hash join. Private to this folder.
 *
 * One input, the build side, is read whole into a table; the other probes it. A probe row and a build row with equal
 * keys are a pair, and a pair that passes the rest of the condition is a match. Without keys all the build rows are
 * in one chain, which makes it a nested loop.
 *
 * Under a LIMIT, a large build side whose keys the other source can look up is instead taken in growing parts, and
 * the probe side runs once for each.
 *
 * If the build side does not fit in memory, both sides are partitioned and each partition is joined on its own. Where
 * that does not help, because one key has most of the rows, a partition's build rows are taken in chunks. Its probe
 * rows are then read once for each chunk, and keep their verdicts until the last. */
#pragma once

#include "exec/overflow.h"

enum { BUILD_SIDE, PROBE_SIDE }; /* of the overflow */

/* What a row has found so far. It only ever rises. */
typedef enum Verdict { VERDICT_NONE, VERDICT_UNKNOWN, VERDICT_MATCHED } Verdict;

typedef struct PairColumn {
    enum { FROM_PROBE, FROM_BUILD, FROM_MARK } origin;
    size_t position;
} PairColumn;

/* Columns of both sides, laid out as a batch with a row for each pair. */
typedef struct PairView {
    List columns;
    PairColumn *sources;
    BatchBuffer buffer;
} PairView;

/* A condition on pairs. */
typedef struct PairTest {
    Evaluator *evaluator; /* NULL if there is none */
    PairView view;
} PairTest;

typedef enum JoinPhase { JOIN_BUILDING, JOIN_PROBING, JOIN_SWEEPING } JoinPhase;

typedef struct Join {
    Operator *op, *build_input, *probe_input;
    JoinKind kind;
    bool builds_left;
    bool gives_pairs; /* an inner or outer join. The others only ask whether a left row has a match */
    bool pads_probe;  /* a probe row without a match is output */
    bool sweeps;      /* build rows are output at the end, by their verdicts */

    Projection build_row;   /* the keys, then the other columns that are needed */
    List build_keys;        /* of Expr */
    Projection probe_keys;  /* once it spills, then the probe side's columns */
    bool *nulls_match;      /* for each key */
    size_t plain_key_count; /* the keys after these are those of a mark's test */
    PairTest residual, test;
    PairView output;

    KeyTable *table;
    KeyTable *by_plain_keys, *with_null_test_key; /* for a hashed test: where its NULL answers are */
    uint8_t *build_verdicts;                      /* if it sweeps */
    Arena *scratch;                               /* holds those three */

    Overflow *overflow;
    bool has_more_chunks;
    uint8_t *chunk_verdicts; /* for each probe row of the partition; NULL unless it is taken in chunks */
    Arena *chunk_arena;
    size_t probed_count; /* in this chunk */

    size_t part_rows;   /* the next part of the build side has at least so many; 0 to read all the rest */
    bool was_looked_up; /* the probe side's source was sent the keys of this part */

    JoinPhase phase;
    size_t swept;
    Batch probe;
    const Vector *keys;      /* of the probe's rows */
    size_t at;               /* in the probe's rows: the first that may have more pairs */
    RowId *cursors;          /* by position: the next build row to pair it with */
    uint8_t *probe_verdicts; /* by position: batch_verdicts, or a part of chunk_verdicts */
    uint8_t *batch_verdicts;
    RowIndex *active, *spare; /* room for lists of probe rows */

    /* The pairs in hand. A build row of NO_ROW stands for the NULLs of an outer join. */
    RowIndex *pair_probes;
    RowId *pair_builds;
    RowIndex *passed;
} Join;

/* The index of the input to hold in memory. */
size_t join_build_side(const Operator *op);

/* A finished table, and which of its columns holds a key. NULL if it is not finished or lacks the key. */
const KeyTable *join_built_table(const Operator *op, const Expr *key, size_t *column);

static inline void join_note_lookup(Operator *op) { ((Join *)op->state)->was_looked_up = true; }
static inline bool join_builds_in_parts(const Operator *op) { return op->state && ((Join *)op->state)->part_rows > 0; }

/* Whether twins could probe its table with this input's rows, as it is finished and probing changes nothing in it. */
bool join_can_share_table(const Operator *op, const Operator *input);

/* join_prepare.c */
MUST_CHECK bool join_prepare(Operator *op, Error *error);

/* join_table.c. The first fills the table. The second empties it if there is a further part, partition or chunk. */
MUST_CHECK bool join_build(Join *join, Error *error);
MUST_CHECK bool join_advance(Join *join, bool *found, Error *error);

/* Sets `probe`, with its keys and verdicts; no rows at the end. */
MUST_CHECK bool join_pull_probe_rows(Join *join, Error *error);
