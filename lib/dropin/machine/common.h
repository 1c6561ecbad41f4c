/* What every file of the drop-in uses: both APIs, and copying text into PAPI's fixed arrays. */
#ifndef ANPD_COMMON_H
#define ANPD_COMMON_H

#include "include/dropin/papi.h"
#include "lib/base/lock.h"
#include <anypapi.h>
#include <stdio.h>
#include <string.h>

/* Copies as much of `text` as fits the array. */
#define ANPD_COPY(array, text) anpd_copy(array, sizeof(array), text)

static inline void anpd_copy(char *destination, size_t size, const char *text)
{
    if (!memccpy(destination, text, '\0', size - 1))
        destination[size - 1] = '\0';
}

#endif
