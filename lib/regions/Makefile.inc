lib_libcore_la_SOURCES += \
	lib/regions/choose_events.c \
	lib/regions/clock.c lib/regions/clock.h \
	lib/regions/marks.c \
	lib/regions/names.c \
	lib/regions/nesting.c \
	lib/regions/paths.c \
	lib/regions/profile.c lib/regions/profile.h \
	lib/regions/readings.c \
	lib/regions/recorder.c lib/regions/recorder.h \
	lib/regions/reset.c \
	lib/regions/snapshot.c
