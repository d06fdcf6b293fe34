package main

import (
	"context"
	"errors"
	"testing"

	"github.com/opencl/opencl/clx/clxtest"
)

func TestAllBatchesComeBack(t *testing.T) {
	done := 0
	if err := stream(t.Context(), clxtest.Context(t, nil), 10, 256, func() { done++ }); err != nil || done != 10 {
		t.Errorf("%d batches came back, with error %v", done, err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done := 0
	err := stream(ctx, clxtest.Context(t, nil), 1<<30, 256, func() { done++; cancel() })
	if !errors.Is(err, context.Canceled) || done != 1 {
		t.Errorf("%d batches came back, with error %v", done, err)
	}
}
