package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

// resultTypes gives the Go type of each core query parameter's value.
//
//go:embed results.txt
var resultTypes string

// A query is one of the clGet*Info functions.
type query struct{ param, function, keyType string }

var queries = []query{
	{"cl_platform_info", "clGetPlatformInfo", "PlatformInfo"},
	{"cl_device_info", "clGetDeviceInfo", "DeviceInfo"},
	{"cl_context_info", "clGetContextInfo", "ContextInfo"},
	{"cl_command_queue_info", "clGetCommandQueueInfo", "QueueInfo"},
	{"cl_mem_info", "clGetMemObjectInfo", "MemInfo"},
	{"cl_image_info", "clGetImageInfo", "ImageInfo"},
	{"cl_pipe_info", "clGetPipeInfo", "PipeInfo"},
	{"cl_sampler_info", "clGetSamplerInfo", "SamplerInfo"},
	{"cl_program_info", "clGetProgramInfo", "ProgramInfo"},
	{"cl_program_build_info", "clGetProgramBuildInfo", "BuildInfo"},
	{"cl_kernel_info", "clGetKernelInfo", "KernelInfo"},
	{"cl_kernel_arg_info", "clGetKernelArgInfo", "ArgInfo"},
	{"cl_kernel_work_group_info", "clGetKernelWorkGroupInfo", "WorkGroupInfo"},
	{"cl_kernel_sub_group_info", "clGetKernelSubGroupInfo", "SubGroupInfo"},
	{"cl_event_info", "clGetEventInfo", "EventInfo"},
	{"cl_profiling_info", "clGetEventProfilingInfo", "ProfilingInfo"},
}

// A key is a core parameter of a query.
type key struct {
	c, result string
	query     query
	origin    *origin
}

// readKeys joins the registry's core query parameters with the table of their
// result types. The two must list the same names.
func (a *api) readKeys(table string) ([]key, error) {
	results, err := readResults(table)
	if err != nil {
		return nil, err
	}
	for _, c := range a.commands {
		isQuery := slices.ContainsFunc(c.params, func(d decl) bool { return d.name == "param_value_size_ret" })
		if c.origin.core() && isQuery && !slices.ContainsFunc(queries, func(q query) bool { return q.function == c.c }) {
			return nil, fmt.Errorf("command %s: a query with no key type", c.c)
		}
	}
	var keys []key
	for _, q := range queries {
		t := a.typeNamed[q.param]
		if t == nil {
			continue
		}
		for _, c := range t.members {
			if !a.origin[c].core() {
				continue
			}
			result, ok := results[c]
			if !ok {
				return nil, fmt.Errorf("results.txt lacks %s, a parameter of %s", c, q.function)
			}
			delete(results, c)
			keys = append(keys, key{c, result, q, a.origin[c]})
		}
	}
	for c := range results {
		return nil, fmt.Errorf("results.txt has %s, which is no core query parameter", c)
	}
	return keys, nil
}

// readResults reads a table in which each Go type is followed by the C names
// that have it.
func readResults(table string) (map[string]string, error) {
	results := make(map[string]string)
	var result string
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if !strings.HasPrefix(word, "CL_") {
				result = word
			} else if _, ok := results[word]; ok || result == "" {
				return nil, fmt.Errorf("results.txt must give %s exactly one type", word)
			} else {
				results[word] = result
			}
		}
	}
	return results, nil
}

func keysFile(keys []key) *source {
	s := newSource("info", "time", "", module+"/abi", module+"/clx")
	for _, q := range queries {
		s.line("// The parameters of %s.\nconst (", q.function)
		for _, k := range keys {
			if k.query == q {
				s.line("// %s is %s, from %s.", exported(k.c), k.c, k.origin.name)
				s.line("%s clx.%s[%s] = abi.%s", exported(k.c), q.keyType, k.result, k.c)
			}
		}
		s.line(")\n")
	}
	for _, object := range []string{"Platform", "Device"} {
		s.line("func %sValues(o *clx.%s) []Value {\nreturn []Value{", strings.ToLower(object), object)
		for _, k := range keys {
			if k.query.keyType == object+"Info" {
				s.line("read(%q, %s.Get, o),", k.c, exported(k.c))
			}
		}
		s.line("}\n}\n")
	}
	return s
}

// keysTestFile lists every key for the tests, which supply a function for each
// key type that reads it from a suitable object.
func keysTestFile(keys []key) *source {
	s := newSource("info", module+"/abi")
	s.line("var allKeys = []testKey{")
	for _, k := range keys {
		s.line("{%q, abi.MakeVersion(%s, 0), from%s(%s)},",
			k.c, strings.ReplaceAll(k.origin.version, ".", ", "), strings.TrimSuffix(k.query.keyType, "Info"), exported(k.c))
	}
	s.line("}")
	return s
}
