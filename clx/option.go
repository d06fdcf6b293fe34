package clx

// An Option changes how one command is enqueued. The zero Option changes nothing.
type Option struct {
	after  []Event
	record *Event
}

// After makes a command wait for events of the same context, from any queue, up to 65,536 in all. If one of them
// fails the command does not run, and fails with the same cause: a blocking command returns it, and any other
// leaves it to its event and to [Queue.Finish].
func After(e ...Event) Option { return Option{after: e} }

// Record stores the command's event in *e, unless the call returns an error. Without it no event is made.
// An event that *e held before is not released.
func Record(e *Event) Option { return Option{record: e} }

const maxWaitList = 1 << 16
