/* An extension built for a version of the API that does not exist yet. */
#define WEIR_EXTENSION_VERSION 1000
#include "weir_extension.h"

static void refuse(weir_context *c, void *data, const weir_plan *plan) { weir_fail(c, "42501", "it was loaded"); }

void weir_extension_init(weir_context *c) { weir_inject_check_rule(c, "refuse", refuse, NULL); }
