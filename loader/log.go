package loader

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/internal/ccall"
)

var (
	commandAt sync.Map  // each address that was given out, to its *command
	logChosen sync.Once // done once SetLogger or CLX_LOG has had its say
)

func remember(fn uintptr, c *command) { commandAt.LoadOrStore(fn, c) }

// SetLogger has every OpenCL call of the process logged to l, those that package
// clx makes too. Nil turns the log off, and calls then pay nothing for it.
//
// A record is written when its call returns, at level Debug. Its message is the C
// name, and its attributes are the arguments by their C names, then "result" and
// "status" where the function has them, and "took". The handler must make no OpenCL
// call.
//
// Until SetLogger is called, CLX_LOG=1 in the environment logs to standard error.
func SetLogger(l *slog.Logger) {
	logChosen.Do(func() {})
	observe(l)
}

func logIfAsked() {
	logChosen.Do(func() {
		if os.Getenv("CLX_LOG") == "1" {
			observe(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})))
		}
	})
}

func observe(l *slog.Logger) {
	if l == nil {
		ccall.Observe(nil)
		return
	}
	ccall.Observe(func(fn uintptr, args []uintptr, result uintptr, took time.Duration) {
		ctx := context.Background()
		if !l.Enabled(ctx, slog.LevelDebug) {
			return
		}
		c := &command{name: hex(fn)}
		if known, ok := commandAt.Load(fn); ok {
			c = known.(*command)
		}
		l.LogAttrs(ctx, slog.LevelDebug, c.name, append(c.attrs(args, result), slog.Duration("took", took))...)
	})
}

// attrs describes a call of c that has just returned.
func (c *command) attrs(args []uintptr, result uintptr) []slog.Attr {
	var attrs, outcome []slog.Attr
	params := strings.Fields(c.params)
	status := func(s abi.Status) slog.Attr { return slog.String("status", s.Error()) }
	switch c.returns {
	case returnsStatus:
		outcome = append(outcome, status(abi.Status(result)))
	case returnsValue, returnsErrcode:
		outcome = append(outcome, slog.String("result", hex(result)))
	}
	if n := len(params); c.returns == returnsErrcode && len(args) == n+1 {
		if args[n] != 0 {
			outcome = append(outcome, status(*(*abi.Status)(ccall.Pointer(args[n]))))
		}
		args = args[:n]
	}
	for i, arg := range args {
		name, verb := "arg"+strconv.Itoa(i), "x"
		if i < len(params) {
			name, verb, _ = strings.Cut(params[i], ":")
		}
		switch verb {
		case "u":
			attrs = append(attrs, slog.Uint64(name, uint64(arg)))
		case "i":
			attrs = append(attrs, slog.Int(name, int(int32(arg))))
		default:
			attrs = append(attrs, slog.String(name, hex(arg)))
		}
	}
	return append(attrs, outcome...)
}

func hex(word uintptr) string { return fmt.Sprintf("%#x", word) }
