package clx

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// A failure is why a command or a user event failed.
type failure struct {
	op    string
	err   error
	root  *failure    // the first of the chain of dependents; itself for that one
	heard atomic.Bool // of a root: some call has returned it or one of its dependents
}

func asFailure(op string, err error) *failure {
	f, ok := err.(*failure)
	if !ok {
		f = &failure{op: op, err: err}
		f.root = f
	}
	return f
}

func (f *failure) Error() string { return f.op + ": " + f.err.Error() }
func (f *failure) Unwrap() error { return f.err }

// inherit returns the failure of a command that waited for the one that f is of.
func (f *failure) inherit(op string) *failure {
	return &failure{op: op, err: fmt.Errorf("not run, because what it waited for failed: %w", f.root), root: f.root}
}

// report returns f as an error for a caller. Nil stays nil.
func (f *failure) report() error {
	if f == nil {
		return nil
	}
	f.root.heard.Store(true)
	return wrap(f.op, f.err)
}

// failures are those of a queue's commands since its last Finish, one for each root.
type failures struct {
	any  atomic.Bool
	mu   sync.Mutex
	list []*failure
}

// maxFailures bounds the memory of a queue that is never finished.
const maxFailures = 16

func (fs *failures) add(f *failure) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if slices.ContainsFunc(fs.list, func(g *failure) bool { return g.root == f.root }) {
		return
	}
	if len(fs.list) == maxFailures {
		fs.list = fs.list[:maxFailures-1] // keep the first ones and the latest
	}
	fs.list = append(fs.list, f)
	fs.any.Store(true)
}

// unheard returns an error if some command has failed and no call has said so.
func (fs *failures) unheard() error {
	if !fs.any.Load() {
		return nil
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	var errs []error
	for _, f := range fs.list {
		if !f.root.heard.Swap(true) {
			errs = append(errs, f)
		}
	}
	if errs == nil {
		return nil
	}
	return fmt.Errorf("not run, because an earlier command failed: %w", errors.Join(errs...))
}

// take returns the failures as one error, and forgets them.
func (fs *failures) take() error {
	if !fs.any.Load() {
		return nil
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	var errs []error
	for _, f := range fs.list {
		errs = append(errs, f.report())
	}
	fs.list = nil
	fs.any.Store(false)
	return errors.Join(errs...)
}
