package main

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"reflect"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/info"
)

var infoCommand = command{
	name:    "info",
	summary: "list platforms and devices",
	help: `Info lists the platforms and their devices, and marks the default device with *.
A device's number is what CLX_DEVICE and -device take.`,
	define: func(flags *flag.FlagSet) action {
		all := flags.Bool("all", false, "print the answer to every core query")
		asJSON := flags.Bool("json", false, "print every answer as JSON")
		return func(_ []string, stdout, _ io.Writer) error {
			platforms, err := survey()
			switch {
			case *asJSON:
				return errors.Join(err, printJSON(stdout, platforms))
			case *all:
				return errors.Join(err, printAll(stdout, platforms))
			}
			return errors.Join(err, printTable(stdout, platforms))
		}
	},
}

type platform struct {
	*clx.Platform
	devices []device
	err     error // from listing the devices
}

type device struct {
	*clx.Device
	index     int
	isDefault bool
}

// survey returns what there is, and an error if that includes no default device.
func survey() (list []platform, err error) {
	chosen, err := clx.DefaultDevice()
	if errors.Is(err, clx.ErrNoDevice) || errors.Is(err, clx.ErrNoLibrary) {
		err = fmt.Errorf("%w\nRun \"clx doctor\" to look further", err)
	}
	platforms, _ := clx.Platforms() // DefaultDevice has met the same error
	index := 0
	for _, p := range platforms {
		devices, err := p.Devices()
		found := platform{Platform: p, err: err}
		for _, d := range devices {
			found.devices = append(found.devices, device{d, index, d == chosen})
			index++
		}
		list = append(list, found)
	}
	return list, err
}

func (d device) label() string {
	if d.isDefault {
		return fmt.Sprint("* ", d.index)
	}
	return fmt.Sprint("  ", d.index)
}

func (p platform) whyEmpty() string {
	if p.err != nil {
		return "(" + p.err.Error() + ")"
	}
	return "(no device)"
}

func printTable(w io.Writer, platforms []platform) error {
	if len(platforms) == 0 {
		return nil
	}
	t := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(t, "  #\tKIND\tOPENCL\tUNITS\tMEMORY\tPLATFORM\tDEVICE")
	for _, p := range platforms {
		for _, d := range p.devices {
			kind := strings.ReplaceAll((d.Type() &^ abi.CL_DEVICE_TYPE_DEFAULT).String(), "CL_DEVICE_TYPE_", "")
			fmt.Fprintf(t, "%s\t%s\t%d.%d\t%d\t%d MiB\t%s\t%s\n", d.label(), strings.ToLower(kind),
				d.Version().Major(), d.Version().Minor(), d.ComputeUnits(), d.GlobalMemSize()>>20, p.Name(), d.Name())
		}
		if len(p.devices) == 0 {
			fmt.Fprintf(t, "\t\t\t\t\t%s\t%s\n", p.Name(), p.whyEmpty())
		}
	}
	return t.Flush()
}

func printAll(w io.Writer, platforms []platform) error {
	t := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	section := func(title string, values []info.Value) {
		fmt.Fprintln(t, title)
		for _, v := range values {
			fmt.Fprintf(t, "    %s\t%s\n", v.Name, valueText(v))
		}
		fmt.Fprintln(t)
	}
	for _, p := range platforms {
		title := "Platform " + p.Name()
		if len(p.devices) == 0 {
			title += " " + p.whyEmpty()
		}
		section(title, info.Platform(p.Platform))
		for _, d := range p.devices {
			section(d.label()+": "+d.Name(), info.Device(d.Device))
		}
	}
	return t.Flush()
}

func valueText(v info.Value) string {
	if errors.Is(v.Err, errors.ErrUnsupported) {
		return "(unsupported)"
	} else if v.Err != nil {
		return "(" + v.Err.Error() + ")"
	}
	switch value := reflect.ValueOf(v.Value); value.Kind() {
	case reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = fmt.Sprint(value.Index(i).Interface())
		}
		return strings.Join(items, ", ")
	case reflect.Array:
		return fmt.Sprintf("%x", v.Value)
	}
	return fmt.Sprint(v.Value)
}

// jsonAnswers are the outcomes of one object's queries, by C name. An unsupported query is null.
type jsonAnswers struct {
	Info   map[string]any    `json:"info"`
	Errors map[string]string `json:"errors,omitempty"`
}

type jsonPlatform struct {
	Name string `json:"name"`
	jsonAnswers
	Devices []jsonDevice `json:"devices"`
}

type jsonDevice struct {
	Index   int    `json:"index"`
	Name    string `json:"name"`
	Default bool   `json:"default"`
	jsonAnswers
}

func printJSON(w io.Writer, platforms []platform) error {
	list := []jsonPlatform{}
	for _, p := range platforms {
		out := jsonPlatform{p.Name(), answers(info.Platform(p.Platform)), []jsonDevice{}}
		if p.err != nil {
			out.Errors["devices"] = p.err.Error()
		}
		for _, d := range p.devices {
			out.Devices = append(out.Devices, jsonDevice{d.index, d.Name(), d.isDefault, answers(info.Device(d.Device))})
		}
		list = append(list, out)
	}
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(map[string][]jsonPlatform{"platforms": list})
}

func answers(values []info.Value) jsonAnswers {
	a := jsonAnswers{map[string]any{}, map[string]string{}}
	for _, v := range values {
		a.Info[v.Name] = jsonValue(v.Value)
		if v.Err != nil && !errors.Is(v.Err, errors.ErrUnsupported) {
			a.Errors[v.Name] = v.Err.Error()
		}
	}
	return a
}

// jsonValue gives enumerations, bit fields, versions and objects their names, and identifiers their digits.
func jsonValue(v any) any {
	switch v := v.(type) {
	case time.Duration:
		return v.Nanoseconds()
	case clx.NameVersion:
		return map[string]string{"name": v.Name, "version": v.Version.String()}
	case [abi.CL_UUID_SIZE]byte:
		return hex.EncodeToString(v[:])
	case [abi.CL_LUID_SIZE]byte:
		return hex.EncodeToString(v[:])
	case fmt.Stringer:
		return v.String()
	}
	value := reflect.ValueOf(v)
	if value.Kind() != reflect.Slice {
		return v
	}
	items := make([]any, value.Len())
	for i := range items {
		items[i] = jsonValue(value.Index(i).Interface())
	}
	return items
}
