/* The signal behind overflow callbacks, and the timer that can raise it. */
#ifndef ANP_INTERRUPT_H
#define ANP_INTERRUPT_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Makes sure that the signal reaches anp_overflow_check() in this thread. */
int anp_interrupt_listen(void);

/* Ticks in the CPU time of the thread that creates it, and signals that thread. */
struct anp_ticker {
    timer_t timer;
    struct itimerspec setting; /* while paused, with the time left to the next tick */
    bool exists;
};

int anp_ticker_create(struct anp_ticker *ticker, int64_t interval_ns);

/* These do nothing unless it exists. */
void anp_ticker_run(struct anp_ticker *ticker);
void anp_ticker_pause(struct anp_ticker *ticker);
void anp_ticker_delete(struct anp_ticker *ticker);

#endif
