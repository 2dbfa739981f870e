/* types/environment.h: what a conversion or a function may depend on besides its arguments.
 *
 * Each connection has one, used by one thread at a time. A zeroed one has PostgreSQL's defaults, in UTC. */
#pragma once

#include <locale.h>

#include "base/cancel.h"
#include "base/map.h"
#include "types/type.h"

typedef struct TimeZone TimeZone; /* types/datetime/zone.h */

typedef enum DateStyle { DATE_STYLE_ISO, DATE_STYLE_SQL, DATE_STYLE_POSTGRES, DATE_STYLE_GERMAN } DateStyle;
typedef enum DateOrder { DATE_ORDER_MDY, DATE_ORDER_DMY, DATE_ORDER_YMD } DateOrder;

typedef enum IntervalStyle {
    INTERVAL_STYLE_POSTGRES,
    INTERVAL_STYLE_POSTGRES_VERBOSE,
    INTERVAL_STYLE_SQL_STANDARD,
    INTERVAL_STYLE_ISO_8601,
} IntervalStyle;

typedef struct Environment Environment;

/* The text forms of the reg* types, which need the catalog. */
typedef struct ObjectNames {
    bool (*find)(Environment *environment, TypeId type, Text name, uint32_t *oid, Error *error);
    bool (*format)(Environment *environment, TypeId type, uint32_t oid, Buffer *out, Error *error);
} ObjectNames;

struct Environment {
    const TimeZone *zone; /* NULL is UTC */
    DateStyle date_style;
    DateOrder date_order;
    IntervalStyle interval_style;
    bool rounds_floats;     /* extra_float_digits is below 1, so floats lose their shortest exact form */
    int extra_float_digits; /* read only when rounds_floats */
    bool escapes_bytea;     /* bytea_output = escape */

    int64_t transaction_time, statement_time; /* as timestamptz */
    const Cancel *cancel;                     /* may be NULL */
    const struct FunctionRegistry *functions;
    const ObjectNames *object_names; /* when NULL, reg* values read and print as numbers */
    void *connection;                /* for the functions that higher floors register */
    struct Workers *workers;         /* base/workers.h; may be NULL */
    size_t threads;                  /* weir.threads; read it through environment_lanes */
    struct Budget *budget;           /* the connection's memory and temporary files; NULL for no limits */

    /* Filled on first use. */
    Arena arena; /* lasts as long as the environment */
    Map zones;
    locale_t ctype;
    uint64_t random_state[2];
};

/* C.UTF-8, for the *_l case and class functions. (locale_t)0 on failure. */
MUST_CHECK locale_t environment_ctype(Environment *environment, Error *error);

/* Not for secrets. Seeds itself unless environment_seed came first. */
uint64_t environment_random(Environment *environment);
void environment_seed(Environment *environment, uint64_t seed);

/* On how many threads a statement may compute at once: the `lanes` of a workers_run. */
size_t environment_lanes(const Environment *environment);

/* A copy for another thread, to be freed before the original. It has no connection, so it serves for reading and
 * printing values, except of the reg* types, and for immutable functions. */
Environment environment_fork(const Environment *environment);

void environment_free(Environment *environment);
