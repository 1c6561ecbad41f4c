tools_anypapi_SOURCES += \
	tools/sim/directory.c tools/sim/directory.h \
	tools/sim/messages.c \
	tools/sim/simulation.c tools/sim/simulation.h \
	tools/sim/totals.c tools/sim/totals.h
