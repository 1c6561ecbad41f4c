/* The one place that asks the hardware what it is. */
#include "lib/base/cpu.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include <stdio.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

/* Every core of an x86 machine gives the same answer. */
int anp_identify_cpu(int cpu, struct anp_cpu_id *id)
{
    uint32_t vendor[4] = {0};
    uint32_t signature = 0;
    uint32_t unused[3];

    (void)cpu;
    __cpuid(0, unused[0], vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused[0], unused[1], unused[2]);

    uint32_t family = signature >> 8 & 0xf;
    uint32_t model = signature >> 4 & 0xf;
    if (family == 0xf)
        family += signature >> 20 & 0xff;
    if (family >= 6)
        model |= signature >> 12 & 0xf0;
    *id = anp_x86_id((const char *)vendor, family, model, (int32_t)(signature & 0xf));
    return 0;
}

#elif defined(__powerpc64__)

/* Only the kernel may read the processor version register, so it emulates this instruction. */
int anp_identify_cpu(int cpu, struct anp_cpu_id *id)
{
    uint64_t pvr = 0;

    (void)cpu;
    __asm__("mfpvr %0" : "=r"(pvr));
    *id = anp_power_id((uint32_t)pvr);
    return 0;
}

#else

int anp_identify_cpu(int cpu, struct anp_cpu_id *id)
{
    char path[80];
    char text[32];
    uint64_t midr = 0;

    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1",
                   cpu);

    const int result = anp_read_text(path, text, sizeof text);
    if (anp_lacks_resources(result))
        return anp_fail_system(-result, "read", path);
    *id = anp_parse_unsigned(text, 0, &midr) ? anp_arm_id((uint32_t)midr) : (struct anp_cpu_id){0};
    return 0;
}

#endif
