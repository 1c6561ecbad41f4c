/*
 * A call that is shorter than a multiplexing turn has no count of most events. PAPI's tools add up
 * whatever values they find, so such a call gets the event's rate in the region's other calls. Of
 * those, the ones that ran about as long are the likeliest to have done the same work.
 */
#ifndef ANPD_HL_ESTIMATES_H
#define ANPD_HL_ESTIMATES_H

#include "hl.h"

/* Starts zeroed. */
struct anpd_hl_rates {
    void *by_name; /* a tree of tsearch() */
    const struct anpd_hl_rates *wider; /* where to look for a rate that these lack; or NULL */
};

/* Takes in the calls from *index up to the next thread's, and moves *index there. 0 or ENOMEM. */
int anpd_hl_learn_rates(struct anpd_hl_rates *rates, struct anpd_spool *spool, int64_t *index);

/* One of the record's values, an estimate of it, or ANP_MISSING. `name` is its region's. */
int64_t anpd_hl_value(const struct anpd_hl_rates *rates, const char *name,
                      const struct anpd_hl_record *record, size_t value);

void anpd_hl_forget_rates(struct anpd_hl_rates *rates);

#endif
