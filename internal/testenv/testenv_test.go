package testenv

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestInChild(t *testing.T) {
	t.Run("name with (odd) characters+", func(t *testing.T) {
		if InChild(t, "CLX_TEST_MARK=set") != (os.Getenv("CLX_TEST_MARK") == "set") {
			t.Error("the variable must be set in the child, and only there")
		}
	})
}

// TestOutcome ends in the way that CLX_TEST_OUTCOME names, for TestVerdicts.
func TestOutcome(t *testing.T) {
	if !InChild(t) {
		return
	}
	switch os.Getenv("CLX_TEST_OUTCOME") {
	case "fail":
		t.Error("the child's reason")
	case "exit":
		os.Exit(0)
	case "no device":
		NoDevice(t, errors.New("the child's reason"))
	}
}

func TestVerdicts(t *testing.T) {
	for _, tc := range []struct{ outcome, ci, verdict, text string }{
		{"pass", "true", "PASS", ""},
		{"fail", "true", "FAIL", "the child's reason"},
		{"exit", "true", "FAIL", "ended before the test did"},
		{"no device", "false", "SKIP", "the child's reason"},
		{"no device", "true", "FAIL", "the child's reason"},
	} {
		cmd := Self(t.Context(), t, "-test.v", "-test.run=^TestOutcome$")
		cmd.Env = append(cmd.Environ(), "CLX_TEST_OUTCOME="+tc.outcome, "CI="+tc.ci)
		raw, err := cmd.CombinedOutput()
		out := string(raw)
		if (err != nil) != (tc.verdict == "FAIL") || !strings.Contains(out, "\n--- "+tc.verdict) || !strings.Contains(out, tc.text) {
			t.Errorf("%+v: got %v and\n%s", tc, err, out)
		}
	}
}
