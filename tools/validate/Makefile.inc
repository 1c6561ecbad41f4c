tools_anypapi_SOURCES += \
	tools/validate/machine.c \
	tools/validate/chases.c \
	tools/validate/check.c \
	tools/validate/command.c \
	tools/validate/loops.h tools/validate/loops_arm64.c tools/validate/loops_x86.c \
	tools/validate/meanings.c \
	tools/validate/output.c \
	tools/validate/workloads.c tools/validate/workloads.h
