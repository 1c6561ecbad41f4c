/* The subcommands. Each gets its own name in argv[0], and returns the exit status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

int command_stat(int argc, char **argv);
int command_list(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_import(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_report(int argc, char **argv);
int command_validate(int argc, char **argv);
int command_prefix(int argc, char **argv);
int command_run(int argc, char **argv);

#endif
