/* binder/write/lock.h: FOR UPDATE and its kin. */
#pragma once

#include "binder/scope.h"

/* Marks the scans of a bound query whose rows it locks. */
MUST_CHECK bool locks_bind(Scope *scope, const AstQuery *ast);
