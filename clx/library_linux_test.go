package clx_test

// What happens when the installed library and drivers are not the newest, or not alone.

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
	"github.com/opencl/opencl/loader"
)

func TestLibraryOfOpenCL12(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	t.Setenv("CLX_LIBRARY", testenv.BuildLibrary(t, "testdata/only12.c"))
	c := newContext(t)
	wantError(t, errOf(loader.Lookup("clSVMAlloc")), errors.ErrUnsupported)
	wantError(t, errOf(clx.NewSVM[int32](c, 1, nil)), errors.ErrUnsupported, "OpenCL 2.0 is needed")

	q, b := must(c.NewQueue(nil))(t), bufferOf[int32](t, c, 1, 2)
	var e clx.Event
	check(t, b.Fill(q, 1, 1, 5))
	check(t, q.Run(must(newKernel(t, c, kernels, "twice").Clone())(t), clx.Global(2), clx.Args{b}, clx.Record(&e)))
	check(t, e.Wait(t.Context()))
	wantContents(t, b, 2, 10)
	gone := make(chan struct{})
	check(t, c.OnDestroy(func() { close(gone) }))
	c.Release()
	receive(t, gone)
}

func TestEmptyPlatformBesideADriver(t *testing.T) {
	const variable = "CLX_TEST_WANT"
	if want := os.Getenv(variable); want != "" {
		var empty int
		for _, p := range must(clx.Platforms())(t) {
			if len(must(p.Devices())(t)) == 0 {
				empty++
			}
		}
		if got := newContext(t).Queue().Device().Name(); got != want || empty == 0 {
			t.Errorf("got the device %q beside %d empty platforms, want %q beside one", got, empty, want)
		}
		return
	}
	want, vendors := newContext(t).Queue().Device().Name(), t.TempDir()
	entries := []string{os.Getenv("OCL_ICD_VENDORS")}
	if !strings.Contains(entries[0], "/") {
		entries[0] = filepath.Join("/etc/OpenCL/vendors", entries[0])
	}
	if !strings.HasSuffix(entries[0], ".icd") && !strings.HasSuffix(entries[0], ".so") {
		entries = must(filepath.Glob(filepath.Join(entries[0], "*.icd")))(t)
	}
	register := func(library string) {
		check(t, os.WriteFile(filepath.Join(vendors, filepath.Base(library)+".icd"), []byte(library+"\n"), 0o600))
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry, ".icd") {
			entry = strings.TrimSpace(string(must(os.ReadFile(entry))(t)))
		}
		register(entry)
	}
	for _, library := range filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES")) {
		register(library)
	}
	register(testenv.BuildLibrary(t, "../cmd/clx/testdata/driver.c", "-DEMPTY"))
	testenv.InChild(t, variable+"="+want, "OCL_ICD_VENDORS="+vendors, "OCL_ICD_FILENAMES=")
}
