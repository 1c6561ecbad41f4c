/* Stand-ins, for clang-tidy, for the macros that the Makefile gives to some sources. */
