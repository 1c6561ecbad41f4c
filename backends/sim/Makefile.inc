lib_libcore_la_SOURCES += \
	backends/sim/backend.c \
	backends/sim/callgrind.c backends/sim/callgrind.h \
	backends/sim/measures.c backends/sim/measures.h \
	backends/sim/request.h
