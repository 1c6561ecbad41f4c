# The tool runs inside the program's process with no C library, so it cannot take the build's flags,
# which may ask for a sanitizer, for coverage or for a protected stack.
simulator_model = simulator/cache.c simulator/model.c
simulator_sources = $(simulator_model) simulator/accounts.c simulator/decode.c \
	simulator/functions.c simulator/tool.c simulator/trace.c simulator/translate.c
simulator_headers = simulator/cache.h simulator/model.h simulator/tool.h
EXTRA_DIST += $(simulator_sources) $(simulator_headers)

# Valgrind looks for a tool, and for the library that it loads into programs, in one directory.
simulatordir = $(pkglibexecdir)
simulator_tool = simulator/anypapi-$(VALGRIND_PLATFORM)
simulator_preload = vgpreload_core-$(VALGRIND_PLATFORM).so

if HAVE_VALGRIND
simulator_SCRIPTS = $(simulator_tool)
CLEANFILES += $(simulator_tool) simulator/$(simulator_preload)

$(simulator_tool): $(simulator_sources) $(simulator_headers) lib/base/simulator.h Makefile
	$(AM_V_CCLD)$(MKDIR_P) simulator && \
	sources=; for source in $(simulator_sources); do sources="$$sources $(srcdir)/$$source"; done; \
	$(CC) -std=gnu11 -O2 -g $(WARNINGS) -I$(srcdir) $(VALGRIND_CFLAGS) $$sources -o $@ \
	    $(VALGRIND_LIBS) -Wl,--wrap=do_iropt_BB,--wrap=vgPlain_di_notify_mmap \
	    -Wl,--wrap=vgModuleLocal_read_debuginfo_dwarf3 && \
	rm -f simulator/$(simulator_preload) && \
	$(LN_S) $(VALGRIND_TOOLS)/$(simulator_preload) simulator/

install-simulator: uninstall-simulator
	$(MKDIR_P) '$(DESTDIR)$(simulatordir)'
	$(LN_S) $(VALGRIND_TOOLS)/$(simulator_preload) '$(DESTDIR)$(simulatordir)/'

uninstall-simulator:
	rm -f '$(DESTDIR)$(simulatordir)/$(simulator_preload)'
endif

.PHONY: install-simulator uninstall-simulator
install-data-local: install-simulator
uninstall-local: uninstall-simulator
