#include "backends/papi/marker.h"
#include "lib/base/descriptors.h"
#include "lib/base/error.h"
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_OFFSET = 0x616e7970, OFFSETS = 1 << 24 };

static int open_markers;

int anp_marker_open(struct anp_marker *marker)
{
    static unsigned opened;

    marker->fd = memfd_create("anypapi", MFD_CLOEXEC);
    if (marker->fd < 0)
        return anp_fail_system(errno, "open", "a PAPI counter");
    if (!anp_leaves_enough_descriptors(marker->fd, open_markers)) {
        close(marker->fd);
        return anp_fail_system(EMFILE, "open", "a PAPI counter");
    }
    open_markers++;
    marker->offset = lseek(marker->fd, FIRST_OFFSET + (off_t)(opened++ % OFFSETS), SEEK_SET);
    return 0;
}

bool anp_marker_is_intact(const struct anp_marker *marker)
{
    return !marker->offset || lseek(marker->fd, 0, SEEK_CUR) == marker->offset;
}

void anp_marker_close(struct anp_marker *marker)
{
    if (marker->offset && anp_marker_is_intact(marker))
        close(marker->fd);
    open_markers -= marker->offset != 0;
    marker->offset = 0;
}
