tools_anypapi_SOURCES += \
	tools/sim/directory.c tools/sim/messages.c tools/sim/simulation.c tools/sim/simulation.h

tools/sim/anypapi-simulation.$(OBJEXT): Makefile
tools/sim/anypapi-simulation.$(OBJEXT): DEFS += -DINSTALLED_SIMULATOR='"$(simulatordir)"' \
	-DBUILT_VALGRIND='"$(VALGRIND_TOOLS)/../../bin/valgrind"'
