package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A report is what a step has found so far. The child sends it again before each call that may not return.
type report struct {
	Doing   string // empty once the step is over
	Failure string

	Library            string
	Platforms          []platform
	Default, NoDefault string // the default device, or why there is none
}

type platform struct {
	Name, Failure string
	Devices       []string
}

// reportMark sets a report apart from what drivers print.
const reportMark = "clx-doctor-report "

// A result is a step's last report, with a crash or a hang as its Failure.
type result struct {
	report
	died, hung bool // a child that hung has died too
}

// run runs one step in a child, with env added to the environment.
func (x *exam) run(env []string, args ...string) result {
	ctx, cancel := context.WithTimeout(context.Background(), x.Limit)
	defer cancel()
	var stdout, stderr head
	cmd := x.Command(ctx, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), env...), &stdout, &stderr
	cmd.WaitDelay = time.Second // a driver's own children may hold the pipes open
	err := cmd.Run()

	r := result{report: report{Doing: "starting"}}
	for line := range strings.Lines(string(stdout)) {
		var next report
		if text, ok := strings.CutPrefix(line, reportMark); ok && json.Unmarshal([]byte(text), &next) == nil {
			r.report = next
		}
	}
	switch {
	case r.Doing == "" && cmd.ProcessState.Success():
		return r
	case ctx.Err() != nil:
		r.hung, r.Failure = true, fmt.Sprintf("no answer within %v while %s", x.Limit, cmp.Or(r.Doing, "exiting"))
	case err == nil:
		r.Failure = "the driver ended the process while " + r.Doing
	default:
		r.Failure = fmt.Sprintf("crashed while %s (%v)", cmp.Or(r.Doing, "exiting"), err)
	}
	r.died, r.Failure = true, r.Failure+lastWords(string(stderr))
	return r
}

// lastWords returns the last lines before Go's dump of registers and goroutines: the driver's and the signal's.
func lastWords(stderr string) string {
	for _, dump := range []string{"\nPC=", "\ngoroutine "} {
		stderr, _, _ = strings.Cut(stderr, dump)
	}
	lines := strings.FieldsFunc(stderr, func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(append([]string{""}, lines[max(len(lines)-5, 0):]...), "\n")
}

// A head keeps the first 16 MiB written to it, because a driver that hangs may print without end.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 16<<20-len(*h))]...)
	return len(p), nil
}
