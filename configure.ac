AC_PREREQ([2.69])
dnl The header holds the version. After you change it, run "autoreconf -f".
AC_INIT([anypapi],
    m4_esyscmd_s([sed -n 's/^.define ANYPAPI_VERSION "\(.*\)"/\1/p' include/anypapi/base.h]))
AC_CONFIG_SRCDIR([include/anypapi.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([anypapi needs Linux])])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
LT_INIT([pic-only])
AM_CONDITIONAL([BUILD_SHARED], [test "$enable_shared" = yes])
AM_CONDITIONAL([BUILD_STATIC], [test "$enable_static" = yes])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wconversion -Wshadow"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CHECK_HEADER([perfmon/pfmlib_perf_event.h], [],
    [AC_MSG_ERROR([libpfm4's headers are missing: install libpfm4-dev or libpfm-devel])])
AC_CHECK_LIB([pfm], [pfm_get_os_event_encoding], [:],
    [AC_MSG_ERROR([libpfm4 is missing: install libpfm4-dev or libpfm-devel])])

dnl libpapi.a holds a copy of libpfm4, as PAPI's does.
AS_IF([test "$enable_static" = yes],
    [AC_CHECK_LIB([:libpfm.a], [pfm_initialize], [have_libpfm_archive=yes],
        [AC_MSG_WARN([libpfm.a is missing, so libpapi.a will need -lpfm: install libpfm-static])])])
AM_CONDITIONAL([HAVE_LIBPFM_ARCHIVE], [test "$have_libpfm_archive" = yes])

dnl PAPI is loaded at run time, so the build needs only the directory of its shared library.
AC_ARG_WITH([papi],
    [AS_HELP_STRING([--with-papi=DIR],
        [use the PAPI installed under DIR, not the first one on the loader's path])],
    [], [with_papi=yes])
AS_CASE([$with_papi],
    [yes], [],
    [no], [AC_MSG_WARN([an installed PAPI is still used: ANYPAPI_BACKEND=perf avoids it at run time])],
    [AC_MSG_CHECKING([for PAPI's shared library])
    for library in "$with_papi"/lib64/libpapi.so* "$with_papi"/lib/libpapi.so* \
        "$with_papi/lib/$($CC -print-multiarch 2>/dev/null)"/libpapi.so* "$with_papi"/libpapi.so*; do
        test -f "$library" && break
    done
    AS_IF([test ! -f "$library"],
        [AC_MSG_ERROR([there is no libpapi.so under "$with_papi": give the prefix of a PAPI that was built with its shared library])],
        [grep -q anypapi_dropin "$library"],
        [AC_MSG_ERROR(["$with_papi" holds anypapi's drop-in: give the prefix of a real PAPI])])
    PAPI_DIRECTORY=$(CDPATH= cd "${library%/*}" && pwd)
    AC_MSG_RESULT([$PAPI_DIRECTORY])])
AC_SUBST([PAPI_DIRECTORY])

dnl The loader need not look outside the system's directories, so programs get a run path there.
expanded_libdir=$(test "$prefix" = NONE && prefix=$ac_default_prefix
    test "$exec_prefix" = NONE && exec_prefix=$prefix
    eval "echo \"$libdir\"" | tr -s /)
AS_CASE([$enable_shared:$expanded_libdir/],
    [no:* | *:/lib/* | *:/lib64/* | *:/usr/lib/* | *:/usr/lib64/*], [],
    [RUN_PATH_FLAG=' -Wl,-rpath,${libdir}'])
AC_SUBST([RUN_PATH_FLAG])

dnl These are part of libc from glibc 2.34 on.
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_key_create], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])

dnl "anypapi report" reads JSON with Jansson, and says so when it was built without it.
AC_CHECK_HEADER([jansson.h], [AC_CHECK_LIB([jansson], [json_loadf], [have_jansson=yes])])
AS_IF([test "$have_jansson" = yes],
    [AC_DEFINE([HAVE_JANSSON], [1]) AC_SUBST([JANSSON_LIBS], [-ljansson])],
    [AC_MSG_WARN([Jansson is missing, so the report command will not work: install libjansson-dev])])
AM_CONDITIONAL([HAVE_JANSSON], [test "$have_jansson" = yes])

dnl The simulator is a tool on Valgrind's core. A Valgrind for another machine does not link.
AC_ARG_WITH([valgrind], [AS_HELP_STRING([--without-valgrind], [do not build the simulator])])
AC_ARG_VAR([PKG_CONFIG], [the pkg-config that finds Valgrind, which the simulator needs])
AC_CHECK_PROG([PKG_CONFIG], [pkg-config], [pkg-config], [false])
valgrind_value() { $PKG_CONFIG --variable="$[]1" valgrind 2>/dev/null; }
valgrind_arch=`valgrind_value arch`
AS_CASE([$with_valgrind:$host_cpu:$valgrind_arch], [no:*], [], [*:x86_64:amd64|*:aarch64:arm64], [
    VALGRIND_PLATFORM=$valgrind_arch-linux
    for directory in "`valgrind_value prefix`/libexec" "`valgrind_value libdir`"; do
        AS_IF([test -r "$directory/valgrind/vgpreload_core-$VALGRIND_PLATFORM.so"],
            [VALGRIND_TOOLS=${directory#"$PKG_CONFIG_SYSROOT_DIR"}/valgrind])
    done
    valgrind_libraries=`valgrind_value libdir`/valgrind
    VALGRIND_CFLAGS="-isystem `valgrind_value includedir` -DVGA_$valgrind_arch=1 -DVGO_linux=1 \
-DVGP_${valgrind_arch}_linux=1 -DVGPV_${valgrind_arch}_linux_vanilla=1 -U_FORTIFY_SOURCE \
-fno-builtin -fno-pie -fno-stack-protector -fno-strict-aliasing"
    AS_IF([test "$valgrind_arch" = arm64], [VALGRIND_CFLAGS="$VALGRIND_CFLAGS -mno-outline-atomics"])
    VALGRIND_LIBS="-static -nodefaultlibs -nostartfiles -u _start \
-Wl,-Ttext-segment=`valgrind_value valt_load_address` -L$valgrind_libraries \
-lcoregrind-$VALGRIND_PLATFORM -lvex-$VALGRIND_PLATFORM -lgcc -lgcc-sup-$VALGRIND_PLATFORM"
    AS_IF([test -n "$VALGRIND_TOOLS" && test -r "$valgrind_libraries/libcoregrind-$VALGRIND_PLATFORM.a"],
        [have_valgrind=yes])])
AS_IF([test "$have_valgrind" = yes],
    [AC_DEFINE_UNQUOTED([VALGRIND_VERSION], ["`$PKG_CONFIG --modversion valgrind`"])
     AC_DEFINE_UNQUOTED([VALGRIND_PLATFORM], ["$VALGRIND_PLATFORM"])
     CONFIGURED_WITH="$CONFIGURED_WITH simulator"],
    [test "$with_valgrind" != no],
    [AC_MSG_WARN([Valgrind's libraries are missing, so "-b sim" will not work: install valgrind or valgrind-tools-devel])])
AM_CONDITIONAL([HAVE_VALGRIND], [test "$have_valgrind" = yes])
AC_SUBST([VALGRIND_PLATFORM])
AC_SUBST([VALGRIND_TOOLS])
AC_SUBST([VALGRIND_CFLAGS])
AC_SUBST([VALGRIND_LIBS])

dnl Only the tests need what follows.
AC_CHECK_LIB([cunit], [CU_initialize_registry], [:],
    [AC_MSG_WARN([CUnit is missing, so "make check" will not build: install libcunit1-dev])])
AC_CHECK_HEADER([papi.h], [AC_CHECK_LIB([papi], [PAPI_library_init], [have_papi=yes])])
AM_CONDITIONAL([HAVE_PAPI], [test "$have_papi" = yes])
AC_LANG_PUSH([C++])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <vector>]], [[std::vector<int> numbers(1);]])],
    [have_cxx=yes], [have_cxx=no])
AC_LANG_POP([C++])
AM_CONDITIONAL([HAVE_CXX], [test "$have_cxx" = yes])

dnl For tests/support/needs.bash.
AS_IF([test "$have_cxx" = yes], [CONFIGURED_WITH="$CONFIGURED_WITH cxx"])
AS_IF([test "$have_jansson" = yes], [CONFIGURED_WITH="$CONFIGURED_WITH jansson"])
AS_IF([test "$have_papi" = yes], [CONFIGURED_WITH="$CONFIGURED_WITH papi-headers"])
AS_IF([test "$enable_shared" = yes], [CONFIGURED_WITH="$CONFIGURED_WITH shared"])
AS_IF([test "$enable_static" = yes], [CONFIGURED_WITH="$CONFIGURED_WITH static"])
AS_IF([test "$have_libpfm_archive" = yes], [CONFIGURED_WITH="$CONFIGURED_WITH libpfm-archive"])
AC_SUBST([CONFIGURED_WITH])

AC_CONFIG_FILES([Makefile packaging/anypapi.pc])
AC_OUTPUT
