/* What the kernel says of its settings, and of where this process runs. */
#ifndef ANP_PLATFORM_H
#define ANP_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number in a file such as a sysctl's, or ANYPAPI_UNKNOWN. */
int32_t anp_read_number(const char *path);

/* The value in the file's first "field: value" line, or "". */
void anp_read_field(const char *path, const char *field, char *value, size_t size);

int anp_online_cpus(void);
int32_t anp_paranoid_level(void);
int32_t anp_watchdog_setting(void);
bool anp_in_virtual_machine(void);
bool anp_in_container(void);

/* As anp_read_field() for up to 63 fields, in one reading of the file. */
struct anp_field {
    const char *name;
    char *value;
    size_t size;
};

void anp_read_fields(const char *path, const struct anp_field *fields, size_t count);

#endif
