lib_libcore_la_SOURCES += \
	backends/papi/abi.h \
	backends/papi/backend.c \
	backends/papi/collect.c \
	backends/papi/counters.h \
	backends/papi/event_sets.c \
	backends/papi/finder.c \
	backends/papi/library.c backends/papi/library.h \
	backends/papi/names.c backends/papi/names.h \
	backends/papi/rebind.c \
	backends/papi/spelling.c

# Automake would drop its own rule for an object that is named directly.
papi_finder = backends/papi/lib_libcore_la-finder.lo
$(papi_finder): Makefile
$(papi_finder): DEFS += -DPAPI_DIRECTORY='"$(PAPI_DIRECTORY)"'
