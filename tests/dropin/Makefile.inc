dropin_shell_tests = tests/dropin/abi_test.sh tests/dropin/components_test.sh \
	tests/dropin/differential_test.sh tests/dropin/papi_suite_test.sh tests/dropin/porting_test.sh \
	tests/dropin/utilities_test.sh
EXTRA_DIST += $(dropin_shell_tests) tests/dropin/api_test.sh tests/dropin/common.sh \
	tests/dropin/header-facts tests/dropin/papi-suite tests/dropin/program.F \
	tests/dropin/program.c tests/dropin/random_calls.c tests/dropin/versions.tsv \
	tests/dropin/archive/CMakeLists.txt tests/dropin/compare-utilities tests/dropin/components.c \
	tests/dropin/options.c tests/dropin/renamed_sde.c tests/dropin/states.c

TESTS += $(dropin_shell_tests)

if BUILD_SHARED
check_PROGRAMS += tests/dropin/api_suite
guest_programs += tests/dropin/api_suite
TESTS += tests/dropin/api_test.sh
tests_dropin_api_suite_SOURCES = tests/dropin/dropin.h tests/dropin/events.c tests/dropin/main.c \
	tests/dropin/misuse.c tests/dropin/sampling.c tests/dropin/sets.c tests/dropin/threads.c \
	tests/dropin/versions.c tests/dropin/forks.c
tests_dropin_api_suite_LDADD = $(dropin_library) $(test_libraries)
tests_dropin_api_suite_LDFLAGS = -Wl,-rpath,$(abs_builddir)/papi/lib
else
unbuilt_tests += tests/dropin/api_test.shared.unbuilt
endif

check_PROGRAMS += tests/dropin/faults_test
TESTS += tests/dropin/faults_test
tests_dropin_faults_test_SOURCES = tests/dropin/faults_test.c tests/fault_injection/faults.c
tests_dropin_faults_test_LDFLAGS = $(fault_injection_flags)
tests_dropin_faults_test_LDADD = lib/dropin/libdropin.la $(inside_libraries)
