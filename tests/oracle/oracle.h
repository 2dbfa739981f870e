/* oracle/oracle.h: a property test of the types and functions against a live PostgreSQL.
 *
 * Each trial computes one answer in Weir and asks PostgreSQL for the same. The text, the type and the SQLSTATE must
 * agree. Trials are made from the registry's signatures, so a new function is covered as soon as it is registered.
 *
 *     WEIR_TEST_POSTGRES   a URI of a UTF-8 database with LC_COLLATE=C and LC_CTYPE=C.UTF-8
 *     WEIR_ORACLE_ONLY     a regular expression for the names to try: of functions, "cast" and "form"
 *     WEIR_ORACLE_TYPES    a regular expression that one of the types involved must match, as pg_type names them
 *     WEIR_ORACLE_SEED     1 by default
 *     WEIR_ORACLE_ROUNDS   trials for each signature */
#pragma once

#include <libpq-fe.h>
#include <regex.h>

#include "functions/registry.h"

enum { ORACLE_MAX_ARGUMENTS = FUNCTION_MAX_PARAMETERS + 4, ORACLE_MAX_ROWS = 50 };

typedef struct Oracle {
    PGconn *postgres;
    FunctionRegistry *registry;
    Environment environment;
    Environment dice; /* only its random numbers are used */
    Arena arena;      /* lasts for one trial */
    Arena site_arena; /* lasts for one signature, so that a function that caches too much shows it */
    void *site;
    Error error;
    regex_t names, types;
    uint64_t seed;
    int rounds;
    size_t trials, differences, refusals;
} Oracle;

/* A value, and SQL that gives the same one. */
typedef struct Sample {
    Type type;
    Value value;
    const char *sql;
} Sample;

/* What Weir made of a query. */
typedef struct Answer {
    const char *sql;
    bool has_failed; /* with the oracle's error */
    TypeId type;
    Value rows[ORACLE_MAX_ROWS];
    size_t row_count;
    double tolerance; /* relative, for floats */
} Answer;

/* reference.c. These end the test if they cannot work. */
void oracle_open(Oracle *oracle, const char *uri);
void oracle_close(Oracle *oracle);
void oracle_set_zone(Oracle *oracle, const char *zone);
const char *oracle_printf(Oracle *oracle, const char *format, ...) PRINTF_LIKE(2, 3);
const char *oracle_literal(Oracle *oracle, const char *text);
const char *oracle_type_sql(Oracle *oracle, Type type);

/* Whether the filters let this subject through. If so, seeds the dice from it, so that a filtered run repeats the
 * trials of a whole one. `types` ends with TYPE_NONE. */
bool oracle_begin(Oracle *oracle, const char *name, const TypeId *types, TypeId result);

/* These print and count a difference, and return whether there was none. */
bool oracle_check(Oracle *oracle, const Answer *answer);
bool oracle_check_binary(Oracle *oracle, const Sample *sample);

static inline size_t oracle_roll(Oracle *oracle, size_t sides) { return environment_random(&oracle->dice) % sides; }

/* samples.c */
typedef enum SampleFlag {
    SAMPLE_TAME = 1 << 0, /* no number that could size a huge result */
    SAMPLE_NOT_NULL = 1 << 1,
} SampleFlag;

/* False for the types whose values only a catalog can supply. */
bool sample_exists(TypeId type);
Sample sample_make(Oracle *oracle, TypeId type, unsigned flags);

/* Text that is often, but not always, a value of the type. */
const char *sample_text(Oracle *oracle, TypeId type, unsigned flags);

/* edges.c: the chosen values of a type, one on each line. */
const char *edges_of(TypeId type);

/* calls.c and casts.c */
void oracle_try_function(Oracle *oracle, const Function *function);
void oracle_try_cast(Oracle *oracle, TypeId from, TypeId to);
void oracle_try_forms(Oracle *oracle, TypeId type);
