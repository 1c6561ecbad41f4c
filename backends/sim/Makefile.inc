lib_libcore_la_SOURCES += \
	backends/sim/backend.c \
	backends/sim/callgrind.c backends/sim/callgrind.h \
	backends/sim/log.c backends/sim/log.h \
	backends/sim/measures.c backends/sim/measures.h
