lib_libcore_la_SOURCES += \
	lib/query/event_info.c \
	lib/query/listings.c \
	lib/query/machine_info.c
