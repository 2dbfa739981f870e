/* source/bonus.h: a further connection to a source, which sees exactly what the scope's own does.
 *
 * Nothing depends on getting one. It is given only while the pool is mostly idle, and it does not wait long for a lock:
 * whoever holds that may be waiting for the scope's own connection, a deadlock which the source cannot see. */
#pragma once

#include "source/source.h"

typedef struct SourceLease SourceBonus;

/* Leaves `out` NULL if there is none to be had. A failure is that of the scope's own connection. */
MUST_CHECK bool source_bonus_take(SourceScope *scope, Source *source, SourceBonus **out, Error *error);

/* As source_cursor_open, for one cursor at a time. */
MUST_CHECK SourceCursor *source_cursor_open_on(SourceBonus *bonus, const RemoteQuery *query, const Value *parameters,
                                               Error *error);

/* Whether a statement that failed so, before its first row, should be sent again on the scope's own connection. */
bool source_bonus_gave_up(const Error *error);

/* After its cursor. Accepts NULL. */
void source_bonus_release(SourceBonus *bonus);
