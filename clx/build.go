package clx

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/internal/source"
	"github.com/opencl/opencl/loader"
)

// A Language is a version of OpenCL C.
type Language int

// The versions of OpenCL C. Zero leaves the choice to the driver, which takes its newest 1.x.
const (
	CL11 Language = 110
	CL12 Language = 120
	CL20 Language = 200
	CL30 Language = 300
	CL31 Language = 310
)

// String returns the name that the compiler knows, such as "CL3.0".
func (l Language) String() string { return fmt.Sprintf("CL%d.%d", l/100, l/10%10) }

// BuildOptions configures a build. The zero value is the default.
type BuildOptions struct {
	// Name is what diagnostics call source that is given as a string. The default is "<source>".
	Name string

	// Defines are macros. A name can have parameters, as in "SQR(x)". A value is one line of any text, and can
	// be empty.
	Defines map[string]string

	// Headers are files to include, as text under the name that includes them, such as "math/real.h". They are
	// searched after the including file's own folder.
	Headers map[string]string

	// IncludeDirs are searched for includes after Headers: each in the file system of [Context.BuildFS], and
	// then on disk.
	IncludeDirs []string

	// Language is the version of OpenCL C.
	Language Language

	// Flags are further compiler options, such as "-cl-fast-relaxed-math". They are passed as they are.
	Flags []string

	// Devices are those of the context's to build for. The default is all.
	Devices []*Device
}

// Build compiles OpenCL C source into a program (clCreateProgramWithSource and clBuildProgram). If the compiler
// rejects it, the error is a [*BuildError]. Source and includes can have 64 MiB together, nested 200 deep.
func (c *Context) Build(src string, o *BuildOptions) (*Program, error) {
	return c.newBuild(o, fromString(src, o)).run()
}

// BuildFS is Build for a file of fsys, such as an embed.FS. Its includes are found in fsys: next to the including
// file, in IncludeDirs, or at the root. An include whose name the source computes with a macro of its own is
// left to the driver, which cannot read fsys.
func (c *Context) BuildFS(fsys fs.FS, name string, o *BuildOptions) (*Program, error) {
	return c.newBuild(o, fromFS(fsys, name)).run()
}

// A Source is one of several texts that make up a program.
type Source struct {
	Name string // what diagnostics call it; the default is "<source 1>" for the first, and so on
	Text string
}

// BuildSources is Build for several texts, which are compiled as if each included the one before it.
func (c *Context) BuildSources(sources []Source, o *BuildOptions) (*Program, error) {
	return c.newBuild(o, func() ([]source.File, error) {
		if len(sources) == 0 {
			return nil, invalid("there are no sources")
		}
		files := make([]source.File, len(sources))
		for i, s := range sources {
			files[i] = source.File{Name: cmp.Or(s.Name, fmt.Sprintf("<source %d>", i+1)), Text: s.Text}
		}
		return files, nil
	}).run()
}

// An input gets a build's files.
type input func() ([]source.File, error)

func fromString(src string, o *BuildOptions) input {
	return func() ([]source.File, error) {
		return []source.File{{Name: cmp.Or(orZero(o).Name, "<source>"), Text: src}}, nil
	}
}

func fromFS(fsys fs.FS, name string) input {
	return func() ([]source.File, error) {
		if fsys == nil {
			return nil, invalid("the file system is nil")
		}
		f, err := source.Read(fsys, name)
		return []source.File{f}, err
	}
}

// A build has read and checked its inputs, and shares nothing with the caller.
type build struct {
	c       *Context
	op      string
	err     error
	object  bool // the source is compiled and not linked
	unit    source.Unit
	devices []*Device
	flags   string
}

func (c *Context) newBuild(options *BuildOptions, in input) *build {
	b, o := &build{c: c, op: "build"}, orZero(options)
	b.err = c.ref().with(contextKind, func(uintptr) error {
		files, err := in()
		if err != nil {
			return err
		}
		if len(files) > 0 {
			b.op += " " + files[0].Name
		}
		if err := b.configure(o); err != nil {
			return err
		}
		b.unit, err = source.Expand(source.Options{Defines: o.Defines, Headers: o.Headers, Dirs: o.IncludeDirs}, files...)
		return err
	})
	return b
}

func (b *build) configure(o BuildOptions) (err error) {
	if b.devices, err = b.c.members(o.Devices); err == nil {
		b.flags, err = o.flags(b.devices)
	}
	return err
}

// members returns the context's devices that are in list, or all for an empty list.
func (c *Context) members(list []*Device) ([]*Device, error) {
	for _, d := range list {
		if d == nil {
			return nil, deviceKind.errNil()
		}
		if _, err := c.member(d); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(c.Devices(), func(d *Device) bool { return len(list) > 0 && !slices.Contains(list, d) }), nil
}

// flags returns the compiler's command line.
func (o *BuildOptions) flags(devices []*Device) (string, error) {
	flags := slices.Clone(o.Flags)
	if l := o.Language; l != 0 {
		if !slices.Contains([]Language{CL11, CL12, CL20, CL30, CL31}, l) {
			return "", refuse(abi.CL_INVALID_BUILD_OPTIONS, "%d is not a Language; use a constant such as clx.CL30", int(l))
		}
		for _, d := range devices {
			if d.version < abi.MakeVersion(int(l/100), int(l/10%10), 0) {
				return "", unsupported("%s is an OpenCL %v device, and cannot compile %v", d, d.version, l)
			}
		}
		flags = append(flags, "-cl-std="+l.String())
	}
	if devices[0].version >= v1_2 {
		flags = append(flags, "-cl-kernel-arg-info")
	}
	return commandLine(flags)
}

func commandLine(flags []string) (string, error) {
	line := strings.Join(flags, " ")
	if strings.Contains(line, "\x00") {
		return "", refuse(abi.CL_INVALID_BUILD_OPTIONS, "a flag contains a zero byte")
	}
	return line, nil
}

func (b *build) run() (*Program, error) {
	if b.err != nil {
		return nil, wrap(b.op, b.err)
	}
	return create(b.op, b.c.ref(), contextKind, func() (*Program, error) {
		if b.object {
			return b.compileObject()
		}
		return b.own(b.fromText(b.unit.Text))
	})
}

// fromText builds an executable. Like the methods below, it needs a use of the context.
func (b *build) fromText(text string) (abi.Program, error) {
	return b.executable(b.load(text))
}

func (b *build) load(text string) (abi.Program, error) {
	a := abi.AcquireArena()
	defer a.Release()
	return loader.CreateProgramWithSource(b.c.id(), 1, a.CStrings([]string{text}), nil)
}

// executable builds the program that a call has just created, unless that failed.
func (b *build) executable(h abi.Program, err error) (abi.Program, error) {
	if err != nil {
		return 0, err
	}
	return b.invoke(func(n abi.Uint, devices *abi.DeviceID, flags *byte) (abi.Program, error) {
		return h, loader.BuildProgram(h, n, devices, flags, 0, 0)
	})
}

var oneBuild sync.Mutex

// invoke runs the compiler or the linker through step. If that fails, invoke releases the program it returned.
func (b *build) invoke(step func(n abi.Uint, devices *abi.DeviceID, flags *byte) (abi.Program, error)) (abi.Program, error) {
	if b.devices[0].quirks.Has(quirks.OneBuildAtATime) {
		oneBuild.Lock()
		defer oneBuild.Unlock()
	}
	a := abi.AcquireArena()
	defer a.Release()
	var flags *byte // PoCL keeps parameter information through a link only for a null pointer
	if b.flags != "" {
		flags = a.CString(b.flags)
	}
	h, err := step(abi.Uint(len(b.devices)), abi.Copy(a, deviceHandles(b.devices)), flags)
	if err == nil {
		return h, nil
	}
	if status, ok := errors.AsType[abi.Status](err); ok {
		logs, _ := readLogs(h, b.devices, b.unit.Lines) // the status is worth reporting without them
		err = &BuildError{Status: status, Diagnostics: diagnosticsOf(logs), Logs: logs}
	}
	if h != 0 {
		_ = loader.ReleaseProgram(h)
	}
	return 0, err
}

// own makes a Program of a step's result.
func (b *build) own(h abi.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	p := b.c.ownProgram(h, b.devices)
	p.unlinked, p.lines = b.object, b.unit.Lines
	return p, nil
}

// buildLoaded is the frame of the builds that have no source. f gets a build with its devices and flags.
func (c *Context) buildLoaded(op string, o BuildOptions, f func(*build) (*Program, error)) (*Program, error) {
	return create(op, c.ref(), contextKind, func() (p *Program, err error) {
		if len(o.Defines)+len(o.Headers)+len(o.IncludeDirs) > 0 {
			return nil, refuse(abi.CL_INVALID_BUILD_OPTIONS, "there is no source for Defines, Headers or IncludeDirs to act on")
		}
		b := &build{c: c}
		if err := b.configure(o); err != nil {
			return nil, err
		}
		return f(b)
	})
}
