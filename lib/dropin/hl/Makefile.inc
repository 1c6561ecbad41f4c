dropin_sources += \
	lib/dropin/hl/aside.c \
	lib/dropin/hl/calls.c \
	lib/dropin/hl/hl.h \
	lib/dropin/hl/settings.c \
	lib/dropin/hl/spool.c \
	lib/dropin/hl/spool.h \
	lib/dropin/hl/write.c
