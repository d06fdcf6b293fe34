package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/info"
	"github.com/opencl/opencl/internal/testenv"
)

func TestInfoMarksTheDefault(t *testing.T) {
	d := defaultDevice(t)
	table := clxHere(t, "info").want(t, 0).stdout
	marked := regexp.MustCompile(`(?m)^\* (\d+) .*$`).FindAllStringSubmatch(table, -1)
	if len(marked) != 1 {
		t.Fatalf("%d rows are marked:\n%s", len(marked), table)
	}
	wantWords(t, marked[0][0], d.Name(), d.Platform().Name(), fmt.Sprintf(" %d ", d.ComputeUnits()))
	if byNumber, err := clx.FindDevice(marked[0][1]); byNumber != d {
		t.Errorf("device %s is %v (%v), want %v", marked[0][1], byNumber, err, d)
	}
}

func TestInfoHasEveryQuery(t *testing.T) {
	d := defaultDevice(t)
	testenv.ProvokesErrors(t) // with queries that are newer than the device
	text := clxHere(t, "info", "-all").want(t, 0).stdout
	var doc struct{ Platforms []jsonPlatform }
	check(t, json.Unmarshal([]byte(clxHere(t, "info", "-json").want(t, 0).stdout), &doc))
	var owner jsonPlatform
	var chosen jsonDevice
	for _, p := range doc.Platforms {
		for _, d := range p.Devices {
			if d.Default {
				owner, chosen = p, d
			}
		}
	}
	for answers, values := range map[*jsonAnswers][]info.Value{&owner.jsonAnswers: info.Platform(d.Platform()), &chosen.jsonAnswers: info.Device(d)} {
		for _, v := range values {
			wantWords(t, text, "    "+v.Name+" ")
			if got, ok := answers.Info[v.Name]; !ok || (got == nil) != (v.Err != nil) {
				t.Errorf("%s is %v in JSON; the query gives %v, %v", v.Name, got, v.Value, v.Err)
			}
		}
	}
	for name, want := range map[string]any{
		"CL_DEVICE_NAME":              d.Name(),
		"CL_DEVICE_PLATFORM":          d.Platform().Name(),
		"CL_DEVICE_TYPE":              d.Type().String(),
		"CL_DEVICE_MAX_COMPUTE_UNITS": float64(d.ComputeUnits()),
		"CL_DEVICE_AVAILABLE":         true,
	} {
		if got := chosen.Info[name]; got != want {
			t.Errorf("%s is %#v in JSON, want %#v", name, got, want)
		}
		if !regexp.MustCompile(name + ` +` + regexp.QuoteMeta(fmt.Sprint(want)) + "\n").MatchString(text) {
			t.Errorf("-all does not give %s as %v", name, want)
		}
	}
	if sizes, _ := chosen.Info["CL_DEVICE_MAX_WORK_ITEM_SIZES"].([]any); len(sizes) < 3 {
		t.Errorf("CL_DEVICE_MAX_WORK_ITEM_SIZES is %v, want a list", chosen.Info["CL_DEVICE_MAX_WORK_ITEM_SIZES"])
	}
}

func TestInfoListsDevicesWhenNoneIsChosen(t *testing.T) {
	d := defaultDevice(t)
	t.Setenv("CLX_DEVICE", "no such device")
	wantWords(t, clxHere(t, "info").want(t, 1, "CLX_DEVICE").stdout, d.Name())
}

func TestInfoWithoutLibrary(t *testing.T) {
	t.Setenv("CLX_LIBRARY", filepath.Join(t.TempDir(), "missing"))
	o := clxInChild(t, "info", "-json").want(t, 1, "no OpenCL library", "clx doctor")
	wantWords(t, o.stdout, `"platforms": []`)
}
