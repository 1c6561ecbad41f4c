tools_anypapi_SOURCES += tools/import/command.c tools/import/import.h

import_sources = \
	tools/import/definitions.c \
	tools/import/encoding.c \
	tools/import/mapfile.c \
	tools/import/paths.c \
	tools/import/table.c
if HAVE_JANSSON
tools_anypapi_SOURCES += $(import_sources)
endif
