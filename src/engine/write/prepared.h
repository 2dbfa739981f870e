/* engine/write/prepared.h: a bound write, and the way in which it will run. */
#pragma once

#include "binder/write/write.h"
#include "engine/portal.h"

typedef struct PreparedWrite PreparedWrite;

/* Binds the same write again in another mode. */
typedef WritePlan *WriteRebinder(const PreparedWrite *write, WriteMode mode);

struct PreparedWrite {
    Binding *binding; /* whose arena holds it */
    WritePlan *plan;
    WriteRebinder *rebind; /* needed only for a plan in WRITE_NATIVE */
    const void *context;
    const char *command; /* for messages */

    bool is_prepared;
    bool is_whole;         /* the one statement does it all, and the plan's query does not run */
    ChangeSql *statements; /* for each change; see Step */
    const char *refusal;   /* why it is not whole, or NULL */
};

/* For a write that is bound as its statement runs. It has the portal's parameters, and lasts as long. */
MUST_CHECK Binding *write_binding(Portal *portal, Error *error);

/* The mode to try first. */
WriteMode write_first_mode(const Connection *connection, const Table *table);

/* Optimizes it and writes its statements, unless that has been done. It may replace the plan. */
MUST_CHECK bool write_prepare(PreparedWrite *write, Error *error);
