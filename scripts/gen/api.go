package main

import (
	"fmt"
	"slices"
	"strings"
)

// An api is the part of the registry that gets Go code: all of it, less what
// only experimental extensions use.
type api struct {
	origins      []*origin
	origin       map[string]*origin // of each type, constant and command, by C name
	experimental map[string]bool    // the C names that are left out

	types     []*ctype
	typeNamed map[string]*ctype
	constants []*constant
	commands  []*command // the core ones first
}

// An origin is a version of the core API or an extension.
type origin struct {
	name     string // "OpenCL 1.2" or "cl_khr_icd"
	version  string // "1.2", or empty for an extension
	requires []*node
}

func (o *origin) core() bool { return o != nil && o.version != "" }

func readAPI(root *node) (*api, error) {
	a := &api{
		origin:       make(map[string]*origin),
		experimental: make(map[string]bool),
		typeNamed:    builtinTypes(),
	}
	for _, step := range []func(*node) error{
		a.readOrigins, a.readTypes, a.readConstants, a.readCommands, a.checkDefined, a.readMembers,
	} {
		if err := step(root); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *api) readOrigins(root *node) error {
	for _, f := range root.all("feature") {
		if f.attr["api"] != "opencl" || f.attr["number"] == "" {
			return fmt.Errorf("feature %s: not a version of OpenCL", f.name())
		}
		a.origins = append(a.origins, &origin{"OpenCL " + f.attr["number"], f.attr["number"], f.all("require")})
	}
	for _, x := range root.all("extensions", "extension") {
		if s := x.attr["supported"]; s != "opencl" {
			return fmt.Errorf("extension %s: unknown value supported=%q", x.name(), s)
		}
		switch e := x.attr["experimental"]; e {
		case "", "false":
			a.origins = append(a.origins, &origin{name: x.name(), requires: x.all("require")})
		case "true":
			for _, n := range required(x.all("require")) {
				a.experimental[n.name()] = true
			}
		default:
			return fmt.Errorf("extension %s: unknown value experimental=%q", x.name(), e)
		}
	}
	for _, o := range a.origins {
		for _, n := range required(o.requires) {
			delete(a.experimental, n.name())
			if first := a.origin[n.name()]; first == nil {
				a.origin[n.name()] = o
			} else if n.tag == "command" {
				// The loader checks one extension's name before each call.
				return fmt.Errorf("command %s: in both %s and %s", n.name(), first.name, o.name)
			}
		}
	}
	return nil
}

// required returns the types, constants and commands that the elements list.
func required(requires []*node) []*node {
	var items []*node
	for _, r := range requires {
		items = slices.Concat(items, r.all("type"), r.all("enum"), r.all("command"))
	}
	return items
}

// checkDefined makes sure that the registry defines whatever it requires.
func (a *api) checkDefined(root *node) error {
	defined := make(map[string]bool)
	for _, n := range slices.Concat(root.all("types", "type"), root.all("enums", "enum"), root.all("commands", "command", "proto")) {
		defined[n.name()] = true
	}
	for _, o := range a.origins {
		for _, n := range required(o.requires) {
			if !defined[n.name()] && !strings.HasSuffix(n.name(), ".h") { // headers count as types
				return fmt.Errorf("%s requires %s, which is not defined", o.name, n.name())
			}
		}
	}
	return nil
}
