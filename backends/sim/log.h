/*
 * Valgrind's log of this process, into which it also prints the replies to *monitor commands*, the
 * questions that a program or a debugger may ask it.
 */
#ifndef ANP_SIM_LOG_FILE_H
#define ANP_SIM_LOG_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { ANP_REPLY_CHUNK = 1024 };

struct anp_reply {
    int log;
    off_t position, end; /* of `text`, and of the whole reply */
    size_t length, searched; /* bytes of `text` */
    char text[ANP_REPLY_CHUNK + 1];
};

/* Whether the anypapi command started this process under Callgrind. Takes the lock if so. */
bool anp_sim_locate_log(void);

/* Reads another file of the run's directory, as anp_read_text() does. */
int anp_sim_read_file(const char *name, char *text, size_t size);

/* Fixes where the replies go, for this process and the children that it will fork. Takes the lock.
 */
int anp_sim_claim_log(void);

/* The rest are async-signal-safe, and need anp_sim_claim_log() to have succeeded. */

/* Calls `talk` while no other thread does, and returns its result. Signals must be blocked. */
int anp_sim_converse(int (*talk)(struct anp_reply *reply, void *data), void *data);

/* For `talk`. The reply replaces the one before. */
void anp_reply_ask(struct anp_reply *reply, const char *command);

/* What follows the next `key`, up to the end of its line at least; or NULL. */
const char *anp_reply_find(struct anp_reply *reply, const char *key);

/* A signal handler may not use snprintf(). Returns the end. */
char *anp_append_number(char *text, uint64_t number);

#endif
