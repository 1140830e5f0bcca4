// The threads of os.h, for every system. MinGW's OpenMP is built on pthreads, and can hang at exit
// once another kind of thread has used it.
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "host/base/os.h"

struct os_thread {
    pthread_t id;
    void (*run)(void *context);
    void *context;
};

static void *run_thread(void *argument) {
    const os_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

os_thread *os_thread_start(void (*run)(void *context), void *context, size_t stack_bytes) {
    os_thread *thread = malloc(sizeof *thread);
    pthread_attr_t attributes;
    if (thread && (errno = pthread_attr_init(&attributes)) == 0) {
        *thread = (os_thread){.run = run, .context = context};
        if (stack_bytes > 0)
            pthread_attr_setstacksize(&attributes, stack_bytes);
        errno = pthread_create(&thread->id, &attributes, run_thread, thread);
        pthread_attr_destroy(&attributes);
        if (errno == 0)
            return thread;
    }
    free(thread);
    return NULL;
}

void os_thread_join(os_thread *thread) {
    pthread_join(thread->id, NULL);
    free(thread);
}
