/* engine/template.h: judges a statement whose literals have become parameters; see literals.h. */
#pragma once

#include "engine/statement.h"

/* Optimizes a statement ahead of its first run. If that fails, so will the run. */
bool template_plan(Statement *statement);

/* Whether the template means what its originals do, and runs as well as this one of them, which is planned. */
bool template_suits(Statement *template, const Statement *original);
