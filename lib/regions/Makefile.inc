pkginclude_HEADERS += include/anypapi/metrics.h
lib_libcore_la_SOURCES += \
	lib/regions/evaluate.c \
	lib/regions/metrics.c \
	lib/regions/metrics.h \
	lib/regions/synonyms.c
