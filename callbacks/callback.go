package callbacks

import "sync"

// A Callback is a Go func in the form in which OpenCL takes one.
//
// The zero Callback is "no callback". Constructors return it for a nil func, and
// on targets that cannot call C.
type Callback struct {
	Func uintptr // the C function pointer
	Data uintptr // the user_data: a token that is never used for another func
}

// Drop lets go of the func. Call it when registration failed, or when the callback
// can no longer fire. If the driver calls it later all the same, nothing happens;
// a call that has already begun is not waited for. Dropping a callback that has
// fired or been dropped is harmless.
func (c Callback) Drop() {
	tokens.Lock()
	defer tokens.Unlock()
	delete(tokens.funcs, c.Data)
}

// Live returns the number of callbacks that still hold their func.
func Live() int {
	tokens.Lock()
	defer tokens.Unlock()
	return len(tokens.funcs)
}

// tokens maps each live token to its func, whose type depends on the kind.
var tokens = struct {
	sync.Mutex
	last  uintptr // 64 bits wherever callbacks work, so it never wraps
	funcs map[uintptr]any
}{funcs: make(map[uintptr]any)}

// register gives f a token. entry returns the C function for f's kind.
func register(entry func() uintptr, f any, isNil bool) Callback {
	if isNil || entry() == 0 {
		return Callback{}
	}
	c := Callback{Func: entry()}
	tokens.Lock()
	defer tokens.Unlock()
	tokens.last++
	c.Data = tokens.last
	tokens.funcs[c.Data] = f
	return c
}

// find returns the token's func, if it is live and an F.
func find[F any](token uintptr) (F, bool) {
	tokens.Lock()
	defer tokens.Unlock()
	f, ok := tokens.funcs[token].(F)
	return f, ok
}

// take is find for a callback that fires once: it also drops the token.
func take[F any](token uintptr) (F, bool) {
	tokens.Lock()
	defer tokens.Unlock()
	f, ok := tokens.funcs[token].(F)
	if ok {
		delete(tokens.funcs, token)
	}
	return f, ok
}
