// Does to signal handlers what drivers do.
#include <signal.h>

static void swallow(int sig) { (void)sig; }

// Installs a handler that does not run on the signal stack.
void seize(int sig) { signal(sig, swallow); }

// Puts the old handler back, but without its flags.
void borrow(int sig) { signal(sig, signal(sig, swallow)); }

void ignore(int sig) { signal(sig, SIG_IGN); }

void reset(int sig) { signal(sig, SIG_DFL); }
