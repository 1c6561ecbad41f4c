lib_libcore_la_SOURCES += \
	lib/set/backend_names.c lib/set/backend_names.h \
	lib/set/binding.c lib/set/binding.h \
	lib/set/choice.c lib/set/choice.h \
	lib/set/count_info.c \
	lib/set/exec_watch.c lib/set/exec_watch.h \
	lib/set/hot_path.c lib/set/hot_path.h \
	lib/set/interrupt.c lib/set/interrupt.h \
	lib/set/on_overflow.c \
	lib/set/options.c lib/set/options.h \
	lib/set/overflow.c lib/set/overflow.h \
	lib/set/owner.c lib/set/owner.h \
	lib/set/proof.c \
	lib/set/set.c lib/set/set.h \
	lib/set/slot.h \
	lib/set/slow_path.c lib/set/slow_path.h \
	lib/set/slow_start.c \
	lib/set/tally.c lib/set/tally.h \
	lib/set/target.c lib/set/target.h
