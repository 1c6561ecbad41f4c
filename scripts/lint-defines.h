/* Stand-ins, for clang-tidy, for the macros that the Makefile gives to some sources. */
#define INSTALLED_BINDIR "/usr/bin"
#define INSTALLED_DROPIN "/usr/lib/anypapi/papi"
#define INSTALLED_SIMULATOR "/usr/local/libexec/anypapi"
#define BUILT_VALGRIND "/usr/bin/valgrind"
