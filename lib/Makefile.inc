library_cflags = $(AM_CFLAGS) -fvisibility=hidden -fno-plt
# The drop-in and the command call lib/base and lib/report in libanypapi, so those are exported. As
# they are protected, the library's own calls never go to another copy.
exported_cflags = $(AM_CFLAGS) -fvisibility=protected -fno-plt
$(lib_base_libbase_la_OBJECTS) $(lib_report_libreport_la_OBJECTS): lib/Makefile.inc

# The objects are also a convenience library, which tests link to reach behind the public API.
noinst_LTLIBRARIES += lib/libcore.la
lib_libcore_la_CFLAGS = $(library_cflags)
lib_libcore_la_LIBADD = lib/report/libreport.la lib/base/libbase.la -lpfm
lib_libcore_la_SOURCES = backends/backend.h

# It is never unloaded: thread exits, forks and signals call into it after a dlclose.
lib_LTLIBRARIES += lib/libanypapi.la
lib_libanypapi_la_SOURCES =
lib_libanypapi_la_LIBADD = lib/libcore.la
lib_libanypapi_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-Bsymbolic-functions -Wl,--version-script=packaging/libanypapi.map
EXTRA_lib_libanypapi_la_DEPENDENCIES = packaging/libanypapi.map

# The private version changes with the private headers, so the loader refuses a drop-in or a command
# that was built for another libanypapi, even between two numbered releases.
private_sources = $(lib_base_libbase_la_SOURCES) $(lib_report_libreport_la_SOURCES)
packaging/libanypapi.map: packaging/libanypapi.map.in $(private_sources) Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && \
	sum=$$(cd $(srcdir) && printf '%s\n' $(private_sources) | grep '\.h$$' | xargs cat | cksum) && \
	sed "s/[@]RELEASE@/$(VERSION)_$${sum%% *}/" $(srcdir)/packaging/libanypapi.map.in >$@
EXTRA_DIST += packaging/libanypapi.map.in
CLEANFILES += packaging/libanypapi.map
