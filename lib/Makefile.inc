library_cflags = $(AM_CFLAGS) -fvisibility=hidden -fno-plt
internal_libraries = lib/report/libreport.la lib/base/libbase.la

# The objects are also a convenience library, which tests link to reach behind the public API.
noinst_LTLIBRARIES += lib/libcore.la
lib_libcore_la_CFLAGS = $(library_cflags)
lib_libcore_la_LIBADD = $(internal_libraries) -lpfm
lib_libcore_la_SOURCES = backends/backend.h

# It is never unloaded: thread exits, forks and signals call into it after a dlclose.
lib_LTLIBRARIES += lib/libanypapi.la
lib_libanypapi_la_SOURCES =
lib_libanypapi_la_LIBADD = lib/libcore.la
lib_libanypapi_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-Bsymbolic-functions -Wl,--version-script=$(srcdir)/packaging/libanypapi.map
EXTRA_lib_libanypapi_la_DEPENDENCIES = packaging/libanypapi.map
