# Shell tests get the two trees in SOURCE_DIR and BUILD_DIR, and exit with 77 to skip.
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SOURCE_DIR='$(abs_top_srcdir)' BUILD_DIR='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';
EXTRA_DIST += tests/guest

test_libraries = tests/libsupport.la lib/libanypapi.la -lcunit

if HAVE_CUNIT
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/checks.c tests/support/support.h \
	tests/support/workloads.c
endif

.PHONY: install-for-guest check-guest
install-for-guest: install $(GUEST_PROGRAMS)
	$(MKDIR_P) '$(DESTDIR)$(prefix)/tests'
	for program in $(GUEST_PROGRAMS); do \
	    $(LIBTOOL) --quiet --mode=install $(INSTALL) $$program '$(DESTDIR)$(prefix)/tests' || exit; \
	done
	for file in $(GUEST_FILES); do cp -R $(srcdir)/$$file '$(DESTDIR)$(prefix)/tests' || exit; done

check-guest:
	$(srcdir)/tests/guest/run
