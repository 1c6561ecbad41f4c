/*
 * anypapi: count performance events through the installed PAPI, the perf backend or a simulator.
 *
 * No call is needed before any other, and any thread may make the first. Calls return 0 or a
 * negative ANYPAPI_E* code, or NULL where they return a pointer; anypapi_last_error() then gives
 * the event, the cause and the remedy.
 *
 * Nothing exits or aborts. Nothing prints unless asked (ANYPAPI_LOG, ANYPAPI_REPORT), except one
 * line on stderr when the regions' results cannot be written or a setting of theirs was ignored.
 *
 * A struct that begins with `size` can grow. Set that field to the struct's sizeof and zero the
 * rest: the library touches no byte past it, and zero is every field's default.
 */
#ifndef ANYPAPI_H
#define ANYPAPI_H

#include "anypapi/base.h"
#include "anypapi/events.h"
#include "anypapi/machine.h"
#include "anypapi/metrics.h"
#include "anypapi/regions.h"
#include "anypapi/results.h"
#include "anypapi/sets.h"

#endif
