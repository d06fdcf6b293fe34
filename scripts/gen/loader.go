package main

import (
	"fmt"
	"slices"
	"strings"
)

// guarded lists the commands in which drivers start up or run their compiler,
// and so may replace the process's signal handlers.
var guarded = strings.Fields(`
	clGetPlatformIDs clIcdGetPlatformIDsKHR clGetExtensionFunctionAddress clGetDeviceIDs
	clCreateContext clCreateContextFromType clCreateSubDevices clCreateSubDevicesEXT
	clBuildProgram clCompileProgram clLinkProgram`)

// commandNotes holds what a command's doc comment says beyond its C name.
var commandNotes = map[string]string{
	"clGetDeviceIDs": "Calls take turns, because PoCL's first listing is not safe for concurrent use.",
	"clLinkProgram":  "A link that fails may return a program with the error: it holds the log, and the caller releases it.",
}

// callsFile writes the functions of the core commands, or else the methods of
// the extension commands.
func (a *api) callsFile(core bool) *source {
	s := newSource("loader", "runtime", "unsafe", "", module+"/abi", module+"/internal/ccall", module+"/internal/sigguard")
	for _, c := range a.commands {
		if c.origin.core() == core {
			c.writeDoc(s)
			c.writeFunc(s)
		}
	}
	return s
}

func (c *command) writeDoc(s *source) {
	s.line("// %s calls %s, from %s.", c.goName, c.c, c.origin.name)
	// This is no "Deprecated:" paragraph, as older drivers offer nothing else.
	if c.deprecated != "" {
		s.line("// OpenCL %s deprecated it.", c.deprecated)
	}
	if c.result.pointer() && !c.errcode {
		s.line("// The C function has no status: it fails with a nil pointer, and the error is then nil too.")
	}
	if note, ok := commandNotes[c.c]; ok {
		s.line("// %s", note)
	}
}

func (c *command) writeFunc(s *source) {
	var params, keep []string
	args := []string{"fn"}
	for _, d := range c.params {
		name, typ := unexported(d.name), d.goType("abi.")
		params = append(params, name+" "+typ)
		switch {
		case typ == "unsafe.Pointer":
			args, keep = append(args, "ccall.Addr("+name+")"), append(keep, name)
		case d.pointer():
			args, keep = append(args, "ccall.Ptr("+name+")"), append(keep, name)
		case typ == "uintptr" || typ == "abi.Size":
			args = append(args, name)
		default:
			args = append(args, "uintptr("+name+")")
		}
	}

	results, zero, call, ret := "error", "", "r := ccall.Status", "abi.Status(r).Err()"
	if c.returnsNothing() {
		call, ret = "ccall.Call", "nil"
	} else if !c.returnsStatus() {
		typ := c.result.goType("abi.")
		results, zero, ret = "("+typ+", error)", "0, ", typ+"(r)"
		if c.result.pointer() {
			zero, ret = "nil, ", "ccall.Pointer(r)"
		}
		if c.errcode {
			call, ret = "r, err := create", ret+", err"
		} else {
			call, ret = "r := ccall.Call", ret+", nil"
		}
	}

	signature := fmt.Sprintf("%s(%s) %s", c.goName, strings.Join(params, ", "), results)
	if c.origin.core() {
		s.line("func %s {\nfn := core[%s].Load()", signature, c.c)
		s.line("if fn == 0 {\nvar err error\nif fn, err = resolve(%s); err != nil {\nreturn %serr\n}\n}", c.c, zero)
	} else {
		s.line("func (e *Extensions) %s {\nfn, err := e.entry(%s)", signature, c.c)
		s.line("if err != nil {\nreturn %serr\n}", zero)
	}
	if c.c == "clGetDeviceIDs" {
		s.line("discovery.Lock()\ndefer discovery.Unlock()")
	}
	if slices.Contains(guarded, c.c) {
		s.line("defer sigguard.Enter().Leave()")
	}
	s.line("%s(%s)", call, strings.Join(args, ", "))
	for _, name := range keep {
		s.line("runtime.KeepAlive(%s)", name)
	}
	s.line("return %s\n}\n", ret)
}

func (a *api) commandsFile() *source {
	s := newSource("loader")
	s.line("// Indexes into commands. The core commands come first.\nconst (")
	numCore := 0
	for i, c := range a.commands {
		if i == 0 {
			s.line("%s = iota", c.c)
		} else {
			s.line("%s", c.c)
		}
		if c.origin.core() {
			numCore++
		}
	}
	s.line("numCommands\n)\n\nconst numCore = %d\n", numCore)
	s.line("var commands = [numCommands]command{")
	for _, c := range a.commands {
		var params []string
		for _, d := range c.params {
			params = append(params, d.name+":"+d.logVerb())
		}
		result := "returnsValue"
		switch {
		case c.errcode:
			result = "returnsErrcode"
		case c.returnsStatus():
			result = "returnsStatus"
		case c.returnsNothing():
			result = "returnsNothing"
		}
		s.line("{%q, %q, %s, %q},", c.c, c.origin.name, result, strings.Join(params, " "))
	}
	s.line("}")
	return s
}

// logVerb says how the call log prints a parameter; see loader's command type.
func (d decl) logVerb() string {
	switch {
	case !d.byValue(integer) || d.base.bitSet || len(d.base.members) > 0 && d.base.c != "cl_bool":
		return "x"
	case d.base.underlying == "int32" || d.base.goName == "int32":
		return "i"
	}
	return "u"
}
