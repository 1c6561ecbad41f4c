# The objects are also a convenience library, which tests link to reach behind the public API.
noinst_LTLIBRARIES += lib/libcore.la
lib_libcore_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-plt
lib_libcore_la_LIBADD = -lpfm
nodist_lib_libcore_la_SOURCES = lib/names/preset_tables.c
lib_libcore_la_SOURCES = \
	backends/backend.h \
	backends/papi/abi.h \
	backends/papi/backend.c \
	backends/papi/collect.c \
	backends/papi/counters.h \
	backends/papi/finder.c \
	backends/papi/finder.h \
	backends/papi/library.c \
	backends/papi/library.h \
	backends/papi/names.c \
	backends/papi/names.h \
	backends/papi/parts.c \
	backends/papi/rebind.c \
	backends/perf/arch_arm64.h \
	backends/perf/arch_other.h \
	backends/perf/arch_x86.h \
	backends/perf/attr.c \
	backends/perf/attr.h \
	backends/perf/backend.c \
	backends/perf/collect.c \
	backends/perf/counters.h \
	backends/perf/group.c \
	backends/perf/group.h \
	backends/perf/lanes.c \
	backends/perf/page.h \
	backends/perf/refusal.c \
	backends/perf/refusal.h \
	backends/perf/shortcuts.c \
	backends/perf/syscalls.c \
	backends/perf/syscalls.h \
	backends/perf/trial.c \
	backends/perf/trial.h \
	lib/binding.c \
	lib/binding.h \
	lib/choice.c \
	lib/choice.h \
	lib/counting.c \
	lib/counting.h \
	lib/describe.c \
	lib/error.c \
	lib/error.h \
	lib/event_info.c \
	lib/host.c \
	lib/host.h \
	lib/interrupt.c \
	lib/interrupt.h \
	lib/local.h \
	lib/lock.c \
	lib/lock.h \
	lib/machine.c \
	lib/names/breakpoint.c \
	lib/names/derived.c \
	lib/names/derived.h \
	lib/names/event.c \
	lib/names/event.h \
	lib/names/forms.h \
	lib/names/formula.c \
	lib/names/formula.h \
	lib/names/generic.c \
	lib/names/generic.h \
	lib/names/libpfm.c \
	lib/names/libpfm.h \
	lib/names/list.c \
	lib/names/list.h \
	lib/names/listing.c \
	lib/names/native.c \
	lib/names/presets.c \
	lib/names/presets.h \
	lib/names/resolve.c \
	lib/names/resolve.h \
	lib/names/spelling.c \
	lib/names/sysfs.c \
	lib/names/sysfs_terms.c \
	lib/names/sysfs_terms.h \
	lib/names/term.c \
	lib/names/tracepoint.c \
	lib/names/unknown.c \
	lib/names/user_events.c \
	lib/names/user_events.h \
	lib/names/user_file.c \
	lib/options.c \
	lib/options.h \
	lib/overflow.c \
	lib/overflow.h \
	lib/pin.c \
	lib/pin.h \
	lib/pmus.c \
	lib/pmus.h \
	lib/quick.c \
	lib/set.c \
	lib/set.h \
	lib/sized.c \
	lib/sized.h \
	lib/slot.h \
	lib/starting.c \
	lib/sysfile.c \
	lib/sysfile.h \
	lib/tally.c \
	lib/tally.h \
	lib/target.c \
	lib/target.h \
	lib/text.c \
	lib/text.h \
	lib/thread.c \
	lib/thread.h

# It is never unloaded: thread exits, forks and signals call into it after a dlclose.
lib_LTLIBRARIES += lib/libanypapi.la
lib_libanypapi_la_SOURCES =
lib_libanypapi_la_LIBADD = lib/libcore.la
lib_libanypapi_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-Bsymbolic-functions -Wl,--version-script=$(srcdir)/lib/libanypapi.map
EXTRA_lib_libanypapi_la_DEPENDENCIES = lib/libanypapi.map

preset_files = \
	lib/names/presets/catalogue.tsv \
	lib/names/presets/amd-zen2.presets \
	lib/names/presets/amd-zen3.presets \
	lib/names/presets/amd-zen4.presets \
	lib/names/presets/arm-cortex-a53.presets \
	lib/names/presets/arm-cortex-a57.presets \
	lib/names/presets/arm-neoverse-n1.presets \
	lib/names/presets/arm-neoverse-n2.presets \
	lib/names/presets/arm-neoverse-v1.presets \
	lib/names/presets/arm-neoverse-v2.presets \
	lib/names/presets/generic-intel.presets \
	lib/names/presets/generic.presets \
	lib/names/presets/intel-broadwell.presets \
	lib/names/presets/intel-haswell.presets \
	lib/names/presets/intel-icelake.presets \
	lib/names/presets/intel-sapphire-rapids.presets \
	lib/names/presets/intel-skylake.presets

lib/names/preset_tables.c: lib/names/compile-presets.awk $(preset_files)
	$(AM_V_GEN)$(MKDIR_P) lib/names && \
	(cd $(srcdir) && $(AWK) -f lib/names/compile-presets.awk $(preset_files)) >$@.new && \
	mv $@.new $@

CLEANFILES += lib/names/preset_tables.c
EXTRA_DIST += lib/libanypapi.map lib/names/compile-presets.awk $(preset_files)
