/* File descriptors, which the library shares with the program. */
#ifndef ANP_DESCRIPTORS_H
#define ANP_DESCRIPTORS_H

#include <stdbool.h>

/* Fails unless a few descriptors are free. libpfm4 and PAPI never recover from starting without. */
int anp_require_descriptors(const char *library);

/*
 * Gives the file a high number, and closes `fd` whatever the result. A program that closes every
 * descriptor and opens others gets low numbers, so our old one then fails harmlessly. Returns the
 * new number; or a negative errno, -EMFILE if the program would be left too few. Needs the lock.
 */
int anp_move_descriptor_up(int fd);

/* For descriptors that must keep low numbers, `low_count` in all, of which `newest` has just been
 * opened: false if the program is left too few. Needs the lock. */
bool anp_leaves_enough_descriptors(int newest, int low_count);

/* Lets such a number be used again, once nothing remembers it. False if `fd` is not one.
 * Does not close. Needs the lock. */
bool anp_forget_descriptor(int fd);

#endif
