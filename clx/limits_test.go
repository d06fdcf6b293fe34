package clx_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func TestSourceLimits(t *testing.T) {
	c := newContext(t)
	wantError(t, errOf(c.Build(strings.Repeat(" ", 64<<20+1), nil)), nil, "limit of 64 MiB")

	o := withValue("5")
	o.Headers = map[string]string{"200.h": putValue}
	for i := range 200 {
		o.Headers[fmt.Sprint(i, ".h")] = fmt.Sprintf("#include \"%d.h\"", i+1)
	}
	wantPut(t, must(c.Build(`#include "1.h"`, o))(t), 5)
	wantError(t, errOf(c.Build(`#include "0.h"`, o)), nil, "limit of 200")
}

func TestWaitListLimit(t *testing.T) {
	c := newContext(t)
	q, b, gate := c.Queue(), bufferOf[int32](t, c, 0), must(c.NewUserEvent())(t)
	full := clx.After(slices.Repeat([]clx.Event{gate.Event}, 1<<16)...)
	wantError(t, b.Fill(q, 0, 1, 8, full, clx.After(gate.Event)), abi.CL_INVALID_EVENT_WAIT_LIST, "limit of 65536")
	check(t, b.Fill(q, 0, 1, 7, full))
	check(t, gate.Complete())
	wantContents(t, b, 7)
}
