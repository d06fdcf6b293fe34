package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/clxtest"
)

func TestFindsTheLowestNonce(t *testing.T) {
	d := clxtest.Context(t, nil).Devices()[0]
	j := job{text: strings.Repeat("é \"", 9) + "end", bits: 12, from: 1<<32 - 100, every: time.Hour}
	nonce, sum := j.from, [32]byte{}
	for ; ; nonce++ {
		if sum = sha256.Sum256([]byte(message(nonce, j.text))); sum[0] == 0 && sum[1] < 16 {
			break
		}
	}
	var out strings.Builder
	if err := run(t.Context(), &out, []*clx.Device{d, d}, j); err != nil {
		t.Fatal(err)
	}
	if want := fmt.Sprintf("%x\n", sum); !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want the hash %s", &out, want)
	}
	if j.text += "!"; run(t.Context(), io.Discard, nil, j) == nil {
		t.Error("a text past the limit was taken")
	}
}

type writerFunc func(string)

func (f writerFunc) Write(p []byte) (int, error) { f(string(p)); return len(p), nil }

func TestInterruptAfterProgress(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var tried, resume uint64
	err := run(ctx, writerFunc(func(line string) {
		if _, err := fmt.Sscanf(line, "tried %d", &tried); err == nil {
			cancel()
		}
	}), clxtest.Context(t, nil).Devices(), job{bits: 60, from: 7, every: time.Millisecond})
	if !errors.Is(err, errInterrupted) {
		t.Fatalf("got %v, want an interruption", err)
	}
	if _, scanErr := fmt.Sscanf(err.Error(), "interrupted; to go on, add -from %d", &resume); scanErr != nil || resume < 7+tried {
		t.Errorf("after %d nonces from 7, got %q", tried, err)
	}
}

func TestLedgerWaitsForSlowDevices(t *testing.T) {
	l := newLedger(10)
	slow, _ := l.take(5)
	fast, _ := l.take(100)
	l.finish(fast, 100, 50)
	_, more := l.take(100)
	if _, cleared := l.status(); cleared != 10 || more {
		t.Errorf("with a range open, %d is cleared, and more work is %v", cleared, more)
	}
	l.finish(slow, 5, 12)
	if tried, cleared := l.status(); tried != 105 || cleared != 12 {
		t.Errorf("tried %d and found %d, want 105 and 12", tried, cleared)
	}
}
