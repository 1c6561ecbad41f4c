# The drop-in is a prefix of its own, laid out in papi/ here and copied to $(papidir). It is linked
# by hand: libtool has no way to give one library PAPI's names and a run path relative to itself.
papidir = $(libdir)/anypapi/papi

dropin_sources = \
	lib/dropin/machine/common.h \
	lib/dropin/answers.c \
	lib/dropin/component_events.c \
	lib/dropin/components.c lib/dropin/components.h \
	lib/dropin/defaults.c lib/dropin/defaults.h \
	lib/dropin/devices.c \
	lib/dropin/errors.c \
	lib/dropin/event_codes.c \
	lib/dropin/event_info.c \
	lib/dropin/event_listings.c \
	lib/dropin/events.h \
	lib/dropin/get_set_opt.c \
	lib/dropin/init.c \
	lib/dropin/machine_info.c \
	lib/dropin/overflow.c \
	lib/dropin/rates.c \
	lib/dropin/set_events.c \
	lib/dropin/set_options.c \
	lib/dropin/sets.c lib/dropin/sets.h \
	lib/dropin/start_read_stop.c \
	lib/dropin/state.c lib/dropin/state.h \
	lib/dropin/threads.c lib/dropin/threads.h \
	lib/dropin/fortran/event_sets.c \
	lib/dropin/fortran/fortran.h \
	lib/dropin/fortran/general.c \
	lib/dropin/fortran/info.c \
	lib/dropin/hl/calls.c \
	lib/dropin/hl/earlier_run.c \
	lib/dropin/hl/environment.c \
	lib/dropin/hl/estimates.c \
	lib/dropin/hl/hl.h \
	lib/dropin/hl/spool.c lib/dropin/hl/spool.h \
	lib/dropin/hl/threads.c \
	lib/dropin/hl/write.c \
	lib/dropin/machine/caches.c \
	lib/dropin/machine/hardware.c \
	lib/dropin/machine/machine.h \
	lib/dropin/machine/process.c \
	lib/dropin/machine/timers.c

noinst_LTLIBRARIES += lib/dropin/libdropin.la
lib_dropin_libdropin_la_SOURCES = $(dropin_sources) $(dropin_c_headers)
lib_dropin_libdropin_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/include/dropin
lib_dropin_libdropin_la_CFLAGS = $(library_cflags)

dropin_c_headers = include/dropin/papi.h include/dropin/papiStdEventDefs.h
dropin_data = papi/include/papi.h papi/include/papiStdEventDefs.h papi/include/fpapi.h \
	papi/include/f77papi.h papi/include/f90papi.h papi/lib/pkgconfig/papi.pc
dropin_utilities = papi/bin/papi_avail papi/bin/papi_command_line papi/bin/papi_component_avail \
	papi/bin/papi_event_chooser papi/bin/papi_hardware_avail papi/bin/papi_mem_info \
	papi/bin/papi_native_avail papi/bin/papi_version papi/bin/papi_xml_event_info
dropin_tables = papi/bin/papi_decode papi/bin/papi_error_codes
dropin_programs = $(dropin_utilities) $(dropin_tables) papi/bin/papi_hl_output_writer.py
dropin_libpfm = papi/include/perfmon papi/lib/libpfm.a papi/lib/libpfm.so papi/lib/libpfm.so.4
add_libpfm = CC='$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' AR='$(AR)' NM='$(NM)' OBJCOPY='$(OBJCOPY)' \
	$(SHELL) $(srcdir)/lib/dropin/add-libpfm
dropin_links =
# A site's LDFLAGS may give a run path that holds a real PAPI, so ours comes first.
dropin_link = $(CC) $(AM_CFLAGS) $(dropin_run_path) $(CFLAGS) $(LDFLAGS)

papi/include/papi.h papi/include/papiStdEventDefs.h: $(dropin_c_headers)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && cp $(srcdir)/include/dropin/$(@F) $@

papi/include/fpapi.h: lib/dropin/fortran/fortran-includes $(dropin_c_headers)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(SHELL) $(srcdir)/lib/dropin/fortran/fortran-includes $(srcdir)/include/dropin $(@D) $(CC)
papi/include/f77papi.h papi/include/f90papi.h: papi/include/fpapi.h ;

papi/bin/papi_hl_output_writer.py: lib/dropin/bin/papi_hl_output_writer.py.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's|[@]bindir@|$(bindir)|; s|[@]papidir@|$(papidir)|' \
	    $(srcdir)/lib/dropin/bin/$(@F).in >$@ && chmod +x $@

papi/lib/pkgconfig/papi.pc: lib/dropin/papi.pc.in lib/dropin/add-libpfm Makefile
	$(AM_V_at)$(add_libpfm) links papi
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's|[@]LIBS@|$(LIBS)|' $(srcdir)/lib/dropin/papi.pc.in >$@

if BUILD_STATIC
noinst_LTLIBRARIES += lib/dropin/libwhole.la
lib_dropin_libwhole_la_SOURCES = lib/dropin/libpfm_streams.c
lib_dropin_libwhole_la_CFLAGS = $(library_cflags)
lib_dropin_libwhole_la_LIBADD = lib/dropin/libdropin.la lib/libcore.la
dropin_data += papi/lib/libpapi.a

papi/lib/libpapi.a: lib/dropin/libwhole.la lib/dropin/add-libpfm
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp lib/dropin/.libs/libwhole.a $@
if HAVE_LIBPFM_ARCHIVE
	$(AM_V_at)$(add_libpfm) archive $@ || { rm -f $@; exit 1; }
endif
endif

if BUILD_SHARED
dropin_library = papi/lib/libpapi.so.7.2
dropin_programs += $(dropin_library) papi/lib/libanypapi-run.so
dropin_links += papi/lib/libpapi.so papi/lib/libpapi.so.5 papi/lib/libpapi.so.5.7 \
	papi/lib/libpapi.so.6.0 papi/lib/libpapi.so.7.0 papi/lib/libpapi.so.7.1 \
	papi/lib/libpapi.so.7.3
# A link to libanypapi lies beside it, so that the same file works here and wherever it is put.
dropin_core_link = papi/lib/libanypapi.so.0
dropin_run_path = -Wl,-rpath,'$$ORIGIN/../lib'
dropin_ldadd = $(dropin_library) $(dropin_core_link) $(LIBS)

papi/lib/libpapi.so.7.2: lib/dropin/libdropin.la lib/libanypapi.la lib/dropin/libpapi.map
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && rm -f $(dropin_core_link) $(dropin_links) && \
	$(LN_S) ../../lib/.libs/libanypapi.so.0 $(dropin_core_link) && \
	for link in $(dropin_links); do $(LN_S) $(@F) $$link || exit; done && \
	$(dropin_link) -shared -o $@ -Wl,-soname,$(@F) -Wl,-z,now \
	    -Wl,-z,nodelete -Wl,-Bsymbolic-functions \
	    -Wl,--version-script=$(srcdir)/lib/dropin/libpapi.map \
	    -Wl,--whole-archive lib/dropin/.libs/libdropin.a -Wl,--no-whole-archive \
	    $(dropin_core_link) $(LIBS)

# Its last calls must be jumps, and it is preloaded into programs that have no sanitizer.
papi/lib/libanypapi-run.so: lib/dropin/run_dlopen.c lib/base/text.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(dropin_link) $(AM_CPPFLAGS) -O2 -foptimize-sibling-calls \
	    -fno-sanitize=all -fno-profile-arcs -fvisibility=default -fPIC -shared -o $@ \
	    $(srcdir)/lib/dropin/run_dlopen.c $(LIBS)
else
dropin_library = papi/lib/libpapi.a
dropin_ldadd = $(dropin_library) -lpfm $(LIBS)
endif

noinst_LTLIBRARIES += lib/dropin/bin/libutility.la
lib_dropin_bin_libutility_la_SOURCES = lib/dropin/bin/utility.c lib/dropin/bin/utility.h
lib_dropin_bin_libutility_la_CPPFLAGS = $(lib_dropin_libdropin_la_CPPFLAGS)
dropin_utility_sources = $(dropin_utilities:papi/bin/%=lib/dropin/bin/%.c)

$(dropin_utilities): $(dropin_utility_sources) lib/dropin/bin/libutility.la $(dropin_library)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(dropin_link) -I$(srcdir)/include/dropin $(CPPFLAGS) -o $@ \
	    -D_GNU_SOURCE $(srcdir)/lib/dropin/bin/$(@F).c lib/dropin/bin/.libs/libutility.a $(dropin_ldadd)

$(dropin_tables): lib/dropin/bin/tables.c lib/dropin/bin/libutility.la $(dropin_library)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(dropin_link) -I$(srcdir)/include/dropin $(CPPFLAGS) -o $@ \
	    -DUTILITY_$(@F) $(srcdir)/lib/dropin/bin/tables.c lib/dropin/bin/.libs/libutility.a $(dropin_ldadd)

noinst_DATA = $(dropin_data) $(dropin_programs)
CLEANFILES += $(dropin_data) $(dropin_programs) $(dropin_links) $(dropin_core_link) \
	$(dropin_libpfm)
EXTRA_DIST += $(dropin_utility_sources) lib/dropin/fortran/fortran-includes \
	lib/dropin/libpapi.map lib/dropin/papi.pc.in lib/dropin/add-libpfm lib/dropin/run_dlopen.c \
	lib/dropin/bin/tables.c lib/dropin/bin/papi_hl_output_writer.py.in

.PHONY: install-dropin uninstall-dropin
install-exec-local: install-dropin
install-dropin: $(dropin_data) $(dropin_programs)
	to='$(DESTDIR)$(libdir)/anypapi' && \
	$(MKDIR_P) "$$to/papi/bin" "$$to/papi/include" "$$to/papi/lib/pkgconfig" && \
	for file in $(dropin_data); do $(INSTALL_DATA) $$file "$$to/$$file" || exit; done && \
	for file in $(dropin_programs); do $(INSTALL_PROGRAM) $$file "$$to/$$file" || exit; done && \
	$(add_libpfm) links "$$to/papi" && \
	for link in $(dropin_links); do ln -sf libpapi.so.7.2 "$$to/$$link" || exit; done && \
	for link in $(dropin_core_link); do ln -sf ../../../libanypapi.so.0 "$$to/$$link"; done

uninstall-local: uninstall-dropin
uninstall-dropin:
	for file in $(dropin_data) $(dropin_programs) $(dropin_links) $(dropin_core_link) $(dropin_libpfm); do \
	    rm -f '$(DESTDIR)$(libdir)/anypapi/'$$file || exit; \
	done
	-test ! -d '$(DESTDIR)$(papidir)' || (cd '$(DESTDIR)$(libdir)' && \
	    rmdir anypapi/papi/bin anypapi/papi/include && rmdir -p anypapi/papi/lib/pkgconfig)
