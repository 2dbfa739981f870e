/* cli/interrupt.c: Ctrl-C. */
#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static _Atomic(weir_conn *) watched;
static atomic_bool pending;

static void on_interrupt(int signal_number) {
    atomic_store(&pending, true);
    weir_cancel(atomic_load(&watched));
}

void interrupt_watch(weir_conn *connection) {
    /* Without SA_RESTART, so that a read from the terminal returns. */
    struct sigaction action = {.sa_handler = connection != NULL ? on_interrupt : SIG_DFL};
    atomic_store(&watched, connection);
    sigaction(SIGINT, &action, NULL);
}

bool interrupt_is_pending(void) { return atomic_load(&pending); }

void interrupt_forget(void) { atomic_store(&pending, false); }
