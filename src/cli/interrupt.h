/* cli/interrupt.h: Ctrl-C, which cancels the statement in progress and breaks off a wait for input. */
#pragma once

#include <stdbool.h>

#include "weir.h"

/* Directs Ctrl-C at a connection. NULL restores its usual meaning, and must come before the connection closes. */
void interrupt_watch(weir_conn *connection);

bool interrupt_is_pending(void);
void interrupt_forget(void);
