lib_libcore_la_SOURCES += \
	lib/set/binding.c lib/set/binding.h \
	lib/set/choice.c \
	lib/set/count_info.c \
	lib/set/hot_path.c \
	lib/set/options.c lib/set/options.h \
	lib/set/overflow.c \
	lib/set/owner.c \
	lib/set/proof.c \
	lib/set/set.c lib/set/set.h \
	lib/set/slow_path.c \
	lib/set/slow_start.c \
	lib/set/tally.c \
	lib/set/target.c
