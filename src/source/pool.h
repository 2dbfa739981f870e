/* source/pool.h: a source's connections, shared by threads.
 *
 * The pool has pool_size places, given out in order of arrival. Whoever holds a place may take one connection.
 * For a moment after the source has had no room for another, there are only as many places as connections. */
#pragma once

#include "source/driver.h"

typedef struct SourcePool SourcePool;

MUST_CHECK SourcePool *pool_create(Source *source, Error *error);

/* Closes the idle connections, and those that come back: plans may keep a detached source for long. Accepts NULL. */
void pool_retire(SourcePool *pool);

/* When no place is held. Accepts NULL. */
void pool_destroy(SourcePool *pool);

/* Waits for a place. Fails with 57014 when cancelled, and with 53300 after a long wait. */
MUST_CHECK bool pool_reserve(SourcePool *pool, const Cancel *cancel, Error *error);

/* Takes a place only if half of them stay free, so that no other statement has to wait for it. */
bool pool_reserve_spare(SourcePool *pool);

/* After a spare place turned out to be useless: gives no more of those for a minute. */
void pool_withhold_spares(SourcePool *pool);

bool pool_has_waiters(SourcePool *pool);

/* An idle connection that is still alive, or else a new one. */
MUST_CHECK SourceConnection *pool_take_at_once(SourcePool *pool, Environment *environment, Error *error);

/* The same, but if the source has no room for a new one, waits for one of the others. */
MUST_CHECK SourceConnection *pool_take(SourcePool *pool, Environment *environment, Error *error);

/* Closes a connection, and keeps its place. */
void pool_discard(SourcePool *pool, SourceConnection *connection);

/* Gives up a place, with its connection if it has one. A broken one is closed. */
void pool_release(SourcePool *pool, SourceConnection *connection);
