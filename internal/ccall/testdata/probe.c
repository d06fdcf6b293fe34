// Compiled functions for what a Go callback cannot show.
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

int nothing(void) { return 0; }

// Returns how far the stack was from a multiple of 16 at the call.
int misalignment(void) { return (uintptr_t)__builtin_frame_address(0) % 16; }

// Has the shape of clEnqueueReadBufferRect, with 32-bit parameters in registers
// and on the stack. Returns 0 if the arguments count down from -1.
int mixed(intptr_t a, intptr_t b, int32_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g,
          intptr_t h, intptr_t i, intptr_t j, intptr_t k, int32_t l, intptr_t m, intptr_t n) {
    intptr_t all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n};
    for (int at = 0; at < 14; at++)
        if (all[at] != -1 - at) return at + 1;
    return 0;
}

// A flag through which goroutines synchronise out of the race detector's sight.
static atomic_int flag;
int swap_flag(int value) { return atomic_exchange(&flag, value); }

struct visits { void (*first)(void), (*between)(void); };

static void *visit(void *arg) {
    struct visits *v = arg;
    v->first();
    pthread_t other;
    pthread_create(&other, 0, (void *(*)(void *))v->between, 0);
    pthread_join(other, 0);
    v->first();
    return 0;
}

// Calls first twice on a new thread, and between on another while that one waits in C.
int visit_from_threads(void (*first)(void), void (*between)(void)) {
    struct visits v = {first, between};
    pthread_t thread;
    return pthread_create(&thread, 0, visit, &v) || pthread_join(thread, 0);
}
