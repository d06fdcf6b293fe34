package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

const (
	childVariable  = "CLX_TEST_CHILD"  // the test that this process was started for
	runnerVariable = "CLX_TEST_RUNNER" // the emulator or wrapper that runs test binaries, with its flags
	childLimit     = 3 * time.Minute
)

// InChild gives the calling test a process of its own:
//
//	if !testenv.InChild(t, "NAME=value") {
//		return
//	}
//
// In the parent it runs the test again in a child, with env added to the
// environment, and returns false. The test fails with the child's output if the
// child fails, crashes or outlasts its time limit, and is skipped if the child
// skipped it. In the child InChild returns true.
func InChild(t testing.TB, env ...string) bool {
	t.Helper()
	if strings.HasPrefix(os.Getenv(childVariable)+"/", t.Name()+"/") {
		return true
	}
	// The child's own limit comes first, so that a hang prints its goroutines.
	ctx, cancel := context.WithTimeout(t.Context(), childLimit+10*time.Second)
	defer cancel()
	cmd := Self(ctx, t, "-test.v", "-test.run="+exactly(t.Name()),
		fmt.Sprint("-test.short=", testing.Short()), fmt.Sprint("-test.timeout=", childLimit))
	cmd.Env = append(append(cmd.Environ(), env...), childVariable+"="+t.Name())
	raw, err := cmd.CombinedOutput()
	// The margin keeps the child's verdicts from being read as the parent's.
	out := "| " + strings.ReplaceAll(strings.TrimSpace(string(raw)), "\n", "\n| ")
	switch {
	case err != nil:
		t.Fatalf("child process: %v\n%s", err, out)
	case strings.Contains(out, "--- SKIP: "+t.Name()+" ("):
		t.Skipf("skipped in the child process:\n%s", out)
	case !strings.Contains(out, "--- PASS: "+t.Name()+" ("):
		t.Fatalf("the child process ended before the test did:\n%s", out)
	default:
		t.Logf("child process:\n%s", out) // a driver's warnings are in it
	}
	return false
}

// Self returns a command that runs this test binary with args, until ctx is done.
// Where the binary needs an emulator, or servers of its own, CLX_TEST_RUNNER names
// the command that starts it.
func Self(ctx context.Context, t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	line := append(append(strings.Fields(os.Getenv(runnerVariable)), self), args...)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// exactly returns the -test.run pattern that selects one test by its full name.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
