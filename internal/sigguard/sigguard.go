// Package sigguard puts back the signal handlers that a driver replaces.
//
// Drivers built on LLVM install handlers of their own while they list devices,
// create a context or build a program. Go then loses os/signal deliveries, and a
// nil dereference ends the process. Surround each such call with
//
//	defer sigguard.Enter().Leave()
//
// Guards may nest and overlap, on any goroutines. Between the driver's change and
// the next Leave, the driver's handlers are in force. Outside Linux a guard does
// nothing.
package sigguard

// A Guard is a stretch of time in which a driver may replace signal handlers.
type Guard struct{}

// Enter begins a guard. Call Leave on the result exactly once.
func Enter() Guard {
	enter()
	return Guard{}
}

// Leave ends the guard and undoes the changes that drivers made during it.
// Changes made through os/signal stay. So does a driver's SIGFPE handler, which
// lets a kernel divide by zero; it is only moved to the signal stack.
func (Guard) Leave() {
	leave()
}
