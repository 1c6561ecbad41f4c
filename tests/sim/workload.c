/* Usage: workload STEP...  Does each step in turn. It needs only the C library. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 1000000, BYTES = 4 << 20, LINE = 64 };

static volatile char memory[BYTES];

static void *loop(void *unused)
{
    for (volatile int round = 0; round < ROUNDS; round++)
        continue;
    return unused;
}

static void stream(void)
{
    for (size_t i = 0; i < BYTES; i += LINE)
        memory[i]++;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "loop") == 0) {
            (void)loop(NULL);
        } else if (strcmp(argv[i], "stream") == 0) {
            stream();
        } else if (strcmp(argv[i], "thread") == 0) {
            if (pthread_create(&thread, NULL, loop, NULL) != 0 || pthread_join(thread, NULL) != 0)
                return EXIT_FAILURE;
        } else if (strcmp(argv[i], "fork") == 0) { /* the child does the rest */
            if (fork() != 0)
                return wait(NULL) < 0;
        } else if (strcmp(argv[i], "exec") == 0) { /* and so does the new program */
            argv[i] = argv[0];
            return execv(argv[0], &argv[i]);
        } else {
            abort();
        }
    }
    return EXIT_SUCCESS;
}
