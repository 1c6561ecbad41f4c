lib_libcore_la_SOURCES += \
	lib/metrics/counts.h \
	lib/metrics/evaluate.c \
	lib/metrics/metrics.c lib/metrics/metrics.h
