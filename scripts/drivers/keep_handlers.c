// Preloaded into Wine, this stops the host's driver from replacing Wine's signal
// handlers. Wine suspends threads and raises exceptions through signals, so without
// them a Go program hangs when the runtime next preempts a goroutine.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

static int is_wines(const struct sigaction *action) {
    Dl_info info;
    return dladdr((void *)action->sa_sigaction, &info) && strstr(info.dli_fname, "/ntdll.so");
}

int sigaction(int sig, const struct sigaction *set, struct sigaction *old) {
    int (*next)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");
    struct sigaction now;
    if (set && next(sig, NULL, &now) == 0 && is_wines(&now) && !is_wines(set)) set = NULL;
    return next(sig, set, old);
}
