/*
 * A program with known counts. It does what its arguments say, from left to right:
 *   pages N, instructions N   in this thread
 *   child N, thread N         N page faults in a new process or thread, which it waits for
 *   ready FILE                creates the file
 *   wait FIFO                 reads it to its end
 */
#include "tests/support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int touch_in_child(void *count)
{
    touch_pages(*(size_t *)count);
    return 0;
}

static void *touch_in_thread(void *count)
{
    touch_pages(*(size_t *)count);
    return NULL;
}

static bool use_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);

    while (file && fgetc(file) != EOF)
        continue;
    return file && fclose(file) == 0;
}

static bool perform(const char *action, const char *argument)
{
    size_t count = strtoul(argument, NULL, 10);

    if (strcmp(action, "child") == 0)
        return in_child(touch_in_child, &count) == 0;
    if (strcmp(action, "ready") == 0 || strcmp(action, "wait") == 0)
        return use_file(argument, action[0] == 'r' ? "w" : "r");
    if (strcmp(action, "pages") == 0)
        touch_pages(count);
    else if (strcmp(action, "instructions") == 0)
        run_instructions(count);
    else if (strcmp(action, "thread") == 0)
        in_thread(touch_in_thread, &count);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i += 2)
        if (i + 1 == argc || !perform(argv[i], argv[i + 1]))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
