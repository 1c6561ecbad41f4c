# That no count is wrong, and that the program around the library is safe.
trust_tests = tests/trust/whole_test tests/trust/values_test tests/trust/descriptors_test \
	tests/trust/host_program_test
check_PROGRAMS += $(trust_tests)
TESTS += $(trust_tests) tests/trust/plugin_test.sh tests/trust/one_runtime_test.sh
check_PROGRAMS += tests/trust/both_apis
guest_programs += tests/trust/host_program_test
EXTRA_DIST += tests/trust/plugin.c tests/trust/plugin_host.c tests/trust/plugin_test.sh \
	tests/trust/one_runtime_test.sh

tests_trust_whole_test_LDADD = $(test_libraries)
tests_trust_values_test_LDADD = $(test_libraries)
tests_trust_descriptors_test_LDADD = $(test_libraries)
tests_trust_host_program_test_LDADD = $(test_libraries)
tests_trust_both_apis_LDADD = $(test_libraries)
