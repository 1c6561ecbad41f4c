lib_libcore_la_SOURCES += backends/sim/backend.c backends/sim/measures.c backends/sim/measures.h
