// Package callbacks lets an OpenCL driver call Go funcs.
//
// Each constructor wraps a func as a [Callback], whose two words are the function
// pointer and the user_data that package loader's calls take:
//
//	cb := callbacks.Event(func(e abi.Event, status abi.ExecutionStatus) {
//		done <- status
//	})
//	if err := loader.SetEventCallback(event, abi.CL_COMPLETE, cb.Func, cb.Data); err != nil {
//		cb.Drop()
//		return err
//	}
//
// All callbacks of a kind share one C function, so there is no limit on their
// number. A callback keeps its func alive until it fires or is dropped.
//
// # Where a func runs
//
// A func runs on whichever thread the driver calls from: one of the driver's own,
// or the caller's, inside the registering call or any later one. So hold no lock
// that it needs while registering it. It should return promptly and make no OpenCL
// call, which can deadlock a driver; hand such work to a goroutine. On a driver's
// thread it cannot start until package initialisation has ended; see [Ready].
// A driver's thread that has called back may count as a goroutine until it exits.
//
// A panic in a func is recovered before it reaches C, and given to the handler of
// [SetPanicHandler].
//
// A func must not call [runtime.Goexit], as testing's Fatal and Skip do, because
// nothing can stop that from unwinding the driver's frames. It is reported to the
// handler; then, on a driver's thread, the runtime ends the process. The func of
// [NativeKernel] is exempt.
package callbacks
