/* base/thread.h: starting a thread in another program's process, and waits that leave room for a cancel. */
#pragma once

#include <pthread.h>

#include "base/compiler.h"

/* As pthread_create, but with every signal blocked in the new thread: they are for the host program's own. */
MUST_CHECK bool thread_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

/* As pthread_cond_wait, for at most CANCEL_POLL_MILLISECONDS. */
void thread_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *mutex);
