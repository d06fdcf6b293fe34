//go:build linux && amd64

package loader

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/opencl/opencl/internal/ccall"
)

func TestLog(t *testing.T) {
	if !onFake(t) {
		return
	}
	e := must(ExtensionsOf(1))(t)
	twice := must(e.Lookup("clTwiceFAKE"))(t)
	must(e.Lookup("clTerminateContextKHR"))(t)
	finish := must(Lookup("clFinish"))(t)

	var log strings.Builder
	SetLogger(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	SetUserEventStatus(0x10, -5)
	LinkProgram(0x20, 12, nil, nil, 0, nil, 0, 0)
	e.TerminateContextKHR(0x30)
	twice.Call(8)
	ccall.Run([]ccall.Frame{{Fn: uintptr(finish), N: 1, Args: [ccall.MaxArgs]uintptr{0x40}}})
	SetLogger(slog.New(slog.NewTextHandler(&log, nil))) // above Debug
	Finish(0x50)
	SetLogger(nil)
	Finish(0x60)

	got := regexp.MustCompile(`(?m)^time=\S+ level=DEBUG msg=(.*) took=\S+s$`).ReplaceAllString(log.String(), "$1")
	const want = `clSetUserEventStatus event=0x10 execution_status=-5 status=CL_OUT_OF_RESOURCES
clLinkProgram context=0x20 num_devices=12 device_list=0x0 options=0x0 num_input_programs=0 input_programs=0x0 pfn_notify=0x0 user_data=0x0 result=0x77 status=CL_LINK_PROGRAM_FAILURE
clTerminateContextKHR context=0x30 status="OpenCL status -7001"
clTwiceFAKE arg0=0x8 result=0x10
clFinish command_queue=0x40 status=CL_SUCCESS
`
	if got != want {
		t.Errorf("got the log\n%s\nwant\n%s", got, want)
	}
}

func TestLogFromEnvironment(t *testing.T) {
	for _, c := range []struct {
		name, value string
		setNil      bool
		want        int
	}{{"on", "1", false, 1}, {"off", "0", false, 0}, {"overridden", "1", true, 0}} {
		t.Run(c.name, func(t *testing.T) {
			if !onFake(t) {
				return
			}
			t.Setenv("CLX_LOG", c.value)
			file := must(os.Create(filepath.Join(t.TempDir(), "stderr")))(t)
			defer file.Close()
			defer func(old *os.File) { os.Stderr = old }(os.Stderr)
			os.Stderr = file
			if c.setNil {
				SetLogger(nil)
			}
			check(t, Finish(0x10))
			log := string(must(os.ReadFile(file.Name()))(t))
			if strings.Count(log, "msg=clFinish command_queue=0x10") != c.want {
				t.Errorf("want %d records, got %q", c.want, log)
			}
		})
	}
}
