/* functions/general/window.c: the signatures of the window functions. The window operator computes them. */
#include "functions/general/tables.h"

#define WINDOW(kind) FUNCTION_TAKES_NULLS, .window = WINDOW_##kind

const Function window_functions[] = {
    {"row_number", {TYPE_NONE}, TYPE_INT8, WINDOW(ROW_NUMBER)},
    {"rank", {TYPE_NONE}, TYPE_INT8, WINDOW(RANK)},
    {"dense_rank", {TYPE_NONE}, TYPE_INT8, WINDOW(DENSE_RANK)},
    {"percent_rank", {TYPE_NONE}, TYPE_FLOAT8, WINDOW(PERCENT_RANK)},
    {"cume_dist", {TYPE_NONE}, TYPE_FLOAT8, WINDOW(CUME_DIST)},
    {"ntile", {TYPE_INT4}, TYPE_INT4, WINDOW(NTILE)},
    {"lag", {TYPE_ANYELEMENT}, TYPE_ANYELEMENT, WINDOW(LAG)},
    {"lag", {TYPE_ANYELEMENT, TYPE_INT4}, TYPE_ANYELEMENT, WINDOW(LAG)},
    {"lag", {TYPE_ANYCOMPATIBLE, TYPE_INT4, TYPE_ANYCOMPATIBLE}, TYPE_ANYCOMPATIBLE, WINDOW(LAG)},
    {"lead", {TYPE_ANYELEMENT}, TYPE_ANYELEMENT, WINDOW(LEAD)},
    {"lead", {TYPE_ANYELEMENT, TYPE_INT4}, TYPE_ANYELEMENT, WINDOW(LEAD)},
    {"lead", {TYPE_ANYCOMPATIBLE, TYPE_INT4, TYPE_ANYCOMPATIBLE}, TYPE_ANYCOMPATIBLE, WINDOW(LEAD)},
    {"first_value", {TYPE_ANYELEMENT}, TYPE_ANYELEMENT, WINDOW(FIRST_VALUE)},
    {"last_value", {TYPE_ANYELEMENT}, TYPE_ANYELEMENT, WINDOW(LAST_VALUE)},
    {"nth_value", {TYPE_ANYELEMENT, TYPE_INT4}, TYPE_ANYELEMENT, WINDOW(NTH_VALUE)},
    {0},
};
