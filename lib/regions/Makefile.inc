lib_libcore_la_SOURCES += \
	lib/regions/clock.c lib/regions/clock.h \
	lib/regions/counters.c \
	lib/regions/event_choice.c \
	lib/regions/marks.c \
	lib/regions/paths.c \
	lib/regions/profile.c lib/regions/profile.h \
	lib/regions/recorder.c lib/regions/recorder.h \
	lib/regions/snapshot.c
