pkginclude_HEADERS += \
	include/anypapi/metrics.h \
	include/anypapi/regions.h \
	include/anypapi/regions.hpp \
	include/anypapi/results.h

# These use only libc and the public API. The drop-in compiles the first list too, and the command
# both, so that plumbing need not be exported.
output_sources = \
	lib/regions/escape.c \
	lib/regions/escape.h \
	lib/regions/output.c \
	lib/regions/output.h
summary_sources = \
	lib/regions/csv.c \
	lib/regions/grid.c \
	lib/regions/grid.h \
	lib/regions/json.c \
	lib/regions/json.h \
	lib/regions/model.c \
	lib/regions/model.h \
	lib/regions/summary.c \
	lib/regions/summary.h \
	lib/regions/table.c

lib_libcore_la_SOURCES += $(output_sources) $(summary_sources) \
	lib/regions/choose.c \
	lib/regions/clock.c \
	lib/regions/clock.h \
	lib/regions/evaluate.c \
	lib/regions/marks.c \
	lib/regions/metrics.c \
	lib/regions/metrics.h \
	lib/regions/paths.c \
	lib/regions/profile.c \
	lib/regions/profile.h \
	lib/regions/recorder.c \
	lib/regions/recorder.h \
	lib/regions/results.c \
	lib/regions/sampling.c \
	lib/regions/snapshot.c \
	lib/regions/synonyms.c

noinst_PROGRAMS += examples/walk_memory
examples_walk_memory_LDADD = lib/libanypapi.la
EXTRA_DIST += scripts/demo
