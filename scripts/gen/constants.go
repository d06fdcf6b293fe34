package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A constant is an enum of the registry, or a macro with a fixed value.
type constant struct {
	name, value string // the value is a Go expression
	status      bool
}

// oddValues translates the C expressions that fit no general form. Go has no
// constants for the infinities and NaN, so those translate to nothing.
var oddValues = map[string]string{
	"SIZE_MAX": "^Size(0)",
	"((cl_device_partition_property_ext)0 - 1)": "1<<64 - 1",
	"((cl_long) -0x7FFFFFFFFFFFFFFFLL - 1LL)":   "-1 << 63",
	"(CL_INFINITY - CL_INFINITY)":               "",
	"((cl_float) 1e50)":                         "",
	"((cl_double) 1e500)":                       "",
	"CL_HUGE_VALF":                              "",
}

// valueForms translates the other C expressions.
var valueForms = []struct {
	c     *regexp.Regexp
	value string
}{
	{regexp.MustCompile(`^\+?(-?\d+|0x[[:xdigit:]]+)U?$`), "$1"},
	{regexp.MustCompile(`^(\d+\.\d+(?:e[-+]\d+)?)f?$`), "$1"},
	{regexp.MustCompile(`^\((-\d+)-1\)$`), "$1 - 1"},
	{regexp.MustCompile(`^\((0x[[:xdigit:]]+ << \d+)\)$`), "$1"},
	{regexp.MustCompile(`^\(\(cl_\w+\) ?(0|0x[[:xdigit:]]+)U?L*\)$`), "$1"},
	{regexp.MustCompile(`^(CL_\w+)$`), "$1"},
}

var (
	bitPosition  = regexp.MustCompile(`^([1-5]?\d|6[0-3])$`)
	maskMacro    = regexp.MustCompile(`^#define \w+ \(\(1 << (\w+)\) - 1\)$`)
	wordMacro    = regexp.MustCompile(`^#if INTPTR_MAX == INT32_MAX #define .* #else #define \w+ \(\(intptr_t\)(0x[[:xdigit:]]+)\) #endif$`)
	versionMacro = regexp.MustCompile(`^CL_(MAKE_VERSION|VERSION_(MAJOR|MINOR|PATCH))(_KHR)?$`)
)

func (a *api) readMacro(name, text string) error {
	if m := maskMacro.FindStringSubmatch(text); m != nil {
		a.constants = append(a.constants, &constant{name: name, value: "1<<" + m[1] + " - 1"})
	} else if m := wordMacro.FindStringSubmatch(text); m != nil {
		a.constants = append(a.constants, &constant{name: name, value: m[1]})
	} else if !versionMacro.MatchString(name) { // those are abi.Version's methods
		return fmt.Errorf("cannot read the macro %q", text)
	}
	return nil
}

func (a *api) readConstants(root *node) error {
	for _, group := range root.all("enums") {
		if t := group.attr["type"]; t != "" && t != "bitmask" {
			return fmt.Errorf("enums %s: unknown type %q", group.name(), t)
		}
		for _, n := range group.all("enum") {
			if a.experimental[n.name()] {
				continue
			}
			value, err := goValue(n.attr["value"], n.attr["bitpos"])
			if err != nil {
				return fmt.Errorf("constant %s: %w", n.name(), err)
			}
			if value != "" {
				a.constants = append(a.constants, &constant{n.name(), value, strings.HasPrefix(group.name(), "ErrorCodes")})
			}
		}
	}
	return nil
}

func goValue(c, bitpos string) (string, error) {
	if bitpos != "" {
		if c != "" || !bitPosition.MatchString(bitpos) {
			return "", fmt.Errorf("cannot read the bit position %q", bitpos)
		}
		return "1 << " + bitpos, nil
	}
	if value, ok := oddValues[c]; ok {
		return value, nil
	}
	for _, form := range valueForms {
		if form.c.MatchString(c) {
			return form.c.ReplaceAllString(c, form.value), nil
		}
	}
	return "", fmt.Errorf("cannot read the value %q", c)
}

// labels gives the type that is meant by those of the registry's labels on
// lists of constants that do not spell out its name.
var labels = map[string]string{
	"Command type for events created with clEnqueueAcquireEGLObjectsKHR": "cl_command_type",
	"clGetEventInfo response when param_name is CL_EVENT_COMMAND_TYPE":   "cl_command_type",
	"clGetProgramInfo param_name":                                        "cl_program_info",
	"cl_media_adapter_type_khr":                                          "cl_dx9_media_adapter_type_khr",
	"cl_media_adapter_set_khr":                                           "cl_dx9_media_adapter_set_khr",
	"cl_mem_alloc_info_intel":                                            "cl_mem_info_intel",
}

// propertyKeys lists the keys of property lists that the registry files only
// under the query of the same name.
var propertyKeys = map[string][]string{
	"cl_queue_properties":   {"CL_QUEUE_PROPERTIES", "CL_QUEUE_SIZE"},
	"cl_sampler_properties": {"CL_SAMPLER_NORMALIZED_COORDS", "CL_SAMPLER_ADDRESSING_MODE", "CL_SAMPLER_FILTER_MODE"},
}

// sentinel matches the constants that are filed under a type and name none of
// its values: the terminators of lists, and a special size.
var sentinel = regexp.MustCompile(`_LIST_END|_WHOLE_ALLOCATION_`)

// readMembers finds the constants that name the values of each type. The
// registry tells this only by its labels. Core names come before the others.
func (a *api) readMembers(root *node) error {
	for c, keys := range propertyKeys {
		if t := a.typeNamed[c]; t != nil {
			t.members = slices.Clone(keys)
		}
	}
	add := func(label string, list *node) {
		if c, ok := labels[label]; ok {
			label = c
		}
		for word := range strings.FieldsSeq(label) {
			t := a.typeNamed[word]
			if t == nil || !t.declared || t.alias {
				continue
			}
			for _, n := range list.all("enum") {
				if c := n.name(); !a.experimental[c] && !sentinel.MatchString(c) && !slices.Contains(t.members, c) {
					t.members = append(t.members, c)
				}
			}
		}
	}
	for _, o := range a.origins {
		for _, r := range o.requires {
			add(r.attr["comment"], r)
		}
	}
	for _, group := range root.all("enums") {
		if group.attr["start"] == "" { // a range of numbers mixes many types
			add(group.name(), group)
		}
	}
	return nil
}
