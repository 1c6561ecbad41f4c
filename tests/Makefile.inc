# Shell tests get the two trees in SOURCE_DIR and BUILD_DIR, and exit with 77 to skip.
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SOURCE_DIR='$(abs_top_srcdir)' BUILD_DIR='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';
EXTRA_DIST += tests/guest tests/contract_papi_test.sh tests/contract_perf_test.sh

test_libraries = tests/libsupport.la lib/libanypapi.la -lcunit

if HAVE_CUNIT
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/checks.c tests/support/support.h \
	tests/support/workloads.c

check_PROGRAMS += tests/contract_suite tests/choice_test tests/pmu_test
TESTS += tests/contract_perf_test.sh tests/contract_papi_test.sh tests/choice_test
guest_programs += tests/contract_suite tests/pmu_test

tests_contract_suite_SOURCES = tests/contract/contract.h tests/contract/counting.c \
	tests/contract/main.c tests/contract/overflow.c tests/contract/refusals.c \
	tests/contract/targets.c tests/contract/threads.c
tests_contract_suite_LDADD = $(test_libraries)
tests_choice_test_LDADD = $(test_libraries)
tests_pmu_test_SOURCES = tests/guest/pmu_test.c
tests_pmu_test_LDADD = $(test_libraries)

if HAVE_PAPI
check_PROGRAMS += tests/beside_papi_test
TESTS += tests/beside_papi_test
tests_beside_papi_test_LDADD = $(test_libraries) -lpapi
endif
endif

.PHONY: install-for-guest check-guest
install-for-guest: install $(guest_programs)
	$(MKDIR_P) '$(DESTDIR)$(prefix)/tests'
	for program in $(guest_programs); do \
	    $(LIBTOOL) --quiet --mode=install $(INSTALL) $$program '$(DESTDIR)$(prefix)/tests' || exit; \
	done
	for file in $(guest_files); do cp -R $(srcdir)/$$file '$(DESTDIR)$(prefix)/tests' || exit; done

check-guest:
	$(srcdir)/tests/guest/run
