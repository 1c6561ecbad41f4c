command_scripts = \
	tests/command/doctor_test.sh \
	tests/command/examples_test.sh \
	tests/command/help_test.sh \
	tests/command/import_test.sh \
	tests/command/names_test.sh \
	tests/command/perf_agreement_test.sh \
	tests/command/recipe_test.sh \
	tests/command/stat_agreement_test.sh \
	tests/command/stat_control_test.sh \
	tests/command/stat_grammar_test.sh \
	tests/command/stat_options_test.sh \
	tests/command/stat_repeat_test.sh \
	tests/command/stat_status_test.sh \
	tests/command/stat_test.sh \
	tests/command/tutorial_test.sh \
	tests/command/validate_test.sh \
	tests/cxx/wrapper_compile_test.sh
EXTRA_DIST += $(command_scripts) tests/command/checks.bash tests/command/examples.bash \
	tests/command/tables
guest_programs += $(example_programs)

TESTS += $(command_scripts)
check_PROGRAMS += tests/command/workload
guest_programs += tests/command/workload
tests_command_workload_LDADD = $(test_libraries)
# Without this, the faults of libtool's wrapper script would be counted too.
tests_command_workload_LDFLAGS = -no-install

if HAVE_CXX
TESTS += tests/cxx/wrapper_test
check_PROGRAMS += tests/cxx/wrapper_test
tests_cxx_wrapper_test_SOURCES = tests/cxx/wrapper_test.cpp
tests_cxx_wrapper_test_LDADD = $(test_libraries)
else
unbuilt_tests += tests/cxx/wrapper_test.cxx.unbuilt
endif
