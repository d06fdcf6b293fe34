//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opencl/opencl/internal/testenv"
)

// register makes these texts the only ICD entries: 0.icd, 1.icd and so on.
func register(t *testing.T, entries ...string) (dir string) {
	defaultDevice(t) // the ICD loader must be there
	dir = t.TempDir()
	for i, text := range entries {
		writeFiles(t, filepath.Join(dir, fmt.Sprint(i, ".icd")), text)
	}
	t.Setenv("OCL_ICD_VENDORS", dir)
	t.Setenv("OCL_ICD_FILENAMES", "")
	t.Setenv("CLX_DEVICE", "")
	return dir
}

func faulty(t *testing.T, fault string, flags ...string) string {
	return testenv.BuildLibrary(t, "testdata/driver.c", append(flags, "-D"+fault)...)
}

// wantProblems checks the report, and that each problem in it has a remedy.
func wantProblems(t *testing.T, o outcome, problems int, words ...string) {
	t.Helper()
	o.want(t, min(problems, 1))
	wantWords(t, o.stdout, append(words, fmt.Sprintf("Problems: %d.", problems))...)
	if strings.Count(o.stdout, "\n  PROBLEM ") != problems || strings.Count(o.stdout, "\n  remedy ") != problems {
		t.Errorf("want %d problems, each with a remedy:\n%s", problems, o.stdout)
	}
}

func TestDoctorWithoutDrivers(t *testing.T) {
	register(t)
	wantProblems(t, clxHere(t, "doctor"), 1, "no ICD entry", "finds no platform", "unset OCL_ICD_VENDORS", "pocl-opencl-icd")
}

func TestDoctorOnBrokenEntries(t *testing.T) {
	dir := t.TempDir()
	missing, text, plain := filepath.Join(dir, "missing.so"), filepath.Join(dir, "text.so"), filepath.Join(dir, "plain.c")
	writeFiles(t, text, strings.Repeat("not a library\n", 10), plain, "int plain;\n")
	dependency := testenv.BuildLibrary(t, plain)
	needy := faulty(t, "EMPTY", "-Wl,--no-as-needed", dependency)
	check(t, os.Remove(dependency))
	good := faulty(t, "EMPTY")
	for _, c := range []struct{ name, entry, problem, remedy string }{
		{"missing", missing + "\n", "No such file", "if it was uninstalled, remove"},
		{"not a library", text + "\n", "invalid ELF header", "name an OpenCL driver"},
		{"not a driver", testenv.BuildLibrary(t, plain), "is no OpenCL driver", "name an OpenCL driver"},
		{"missing dependency", needy, "libplain.so: cannot open", "install the library that the driver needs"},
		{"empty", "", "the file is empty", "on one line"},
		{"CRLF", good + "\r\n", `.so\r"`, "Unix line ending"},
		{"BOM", "\ufeff" + good + "\n", `"\ufeff`, "no BOM"},
		{"no platform", faulty(t, "NO_PLATFORM"), "offers no platform", "supports your hardware"},
	} {
		t.Run(c.name, func(t *testing.T) {
			entry := filepath.Join(register(t, c.entry), "0.icd")
			wantProblems(t, clxHere(t, "doctor"), 2, "PROBLEM  "+entry, c.problem, c.remedy, "finds no platform")
		})
	}
}

func TestDoctorOnFaultyDrivers(t *testing.T) {
	for fault, c := range map[string]struct {
		problems int
		words    []string
	}{
		"EMPTY":         {1, []string{"offers Fixture", "platform Fixture has no device"}},
		"REFUSE":        {1, []string{"0: Faulty (Fixture): ", "CL_DEVICE_NOT_AVAILABLE"}},
		"CRASH":         {1, []string{"0: Faulty (Fixture): crashed while creating a context", "fixture: giving up", "SIGSEGV"}},
		"EXIT":          {1, []string{"ended the process while creating a context"}},
		"CRASH_LOADING": {2, []string{"libdriver.so: crashed while loading", "or remove "}},
		"CRASH_LISTING": {2, []string{"libdriver.so: crashed while listing", "or remove "}},
		"SHY":           {2, []string{"platform Fixture of ", "disappears"}},
	} {
		t.Run(fault, func(t *testing.T) {
			register(t, faulty(t, fault)+"\n")
			wantProblems(t, clxHere(t, "doctor"), c.problems, c.words...)
		})
	}
}

func TestDoctorOnAHangingDriver(t *testing.T) {
	register(t, faulty(t, "HANG")+"\n")
	wantProblems(t, clxHere(t, "doctor", "-timeout", "5s"), 1, "no answer within 5s while creating a context", "raise -timeout")
}

func TestDoctorBesideAWorkingDriver(t *testing.T) {
	const pocl = "/etc/OpenCL/vendors/pocl.icd"
	good, err := os.ReadFile(pocl)
	if err != nil {
		testenv.NoDevice(t, err)
	}
	t.Setenv("POCL_DEVICES", "basic")

	register(t, faulty(t, "EMPTY"), string(good))
	wantProblems(t, clxHere(t, "doctor"), 0, "note     platform Fixture has no device", "Working devices: 1.")

	register(t, faulty(t, "CRASH"), string(good))
	wantProblems(t, clxHere(t, "doctor"), 1, "Faulty (Fixture): crashed", "Working devices: 1.")

	t.Setenv("OCL_ICD_VENDORS", filepath.Base(pocl))
	t.Setenv("CLX_DEVICE", "gpu")
	wantProblems(t, clxHere(t, "doctor"), 1, "ok       "+pocl, `matches CLX_DEVICE="gpu"`, "unset CLX_DEVICE")
}
