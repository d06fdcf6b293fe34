package loader

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/opencl/opencl/internal/ccall"
	"github.com/opencl/opencl/internal/dl"
	"github.com/opencl/opencl/internal/sigguard"
)

// ErrNoLibrary is in the error of every call when no OpenCL library could be
// opened. The message around it says what was tried and what to install. On a
// target that cannot call C, the error is errors.ErrUnsupported as well.
var ErrNoLibrary = errors.New("no OpenCL library")

const (
	// landmark is the symbol by which an OpenCL library is known.
	landmark = "clGetPlatformIDs"
	// inProcess is the name of the library when its symbols were there already.
	inProcess = "(already in the process)"
)

type library struct {
	dl.Library
	name string
}

// Load opens the OpenCL library. Any call does so if need be, so Load serves only
// to learn early whether there is one. The search runs once, and the library is
// never closed.
//
// If CLX_LIBRARY is set, it names the library and nothing else is tried. Otherwise
// Load takes OpenCL symbols that are already in the process, as under a preloaded
// tool, and failing that libOpenCL.so.1 or libOpenCL.so, or on macOS the OpenCL
// framework. On Windows it takes only OpenCL.dll from System32.
func Load() error {
	_, err := load()
	return err
}

// Library returns the name under which [Load] opened the library, or
// "(already in the process)".
func Library() (name string, err error) {
	lib, err := load()
	return lib.name, err
}

var load = sync.OnceValues(func() (library, error) {
	if !ccall.Supported {
		return library{}, fmt.Errorf("%w: calling C on %s/%s is an %w", ErrNoLibrary, runtime.GOOS, runtime.GOARCH, errors.ErrUnsupported)
	}
	logIfAsked()
	defer sigguard.Enter().Leave()
	if name := os.Getenv("CLX_LIBRARY"); name != "" {
		return openFirst([]string{name}, "set CLX_LIBRARY to the path of an OpenCL library, or unset it to use the system's")
	}
	if lib, ok := dl.Process(); ok && lib.Symbol(landmark) != 0 {
		return library{lib, inProcess}, nil
	}
	return openFirst(systemLibraries, systemRemedy)
})

func openFirst(names []string, remedy string) (library, error) {
	var tried []string
	for _, name := range names {
		lib, err := dl.Open(name)
		if err == nil && lib.Symbol(landmark) == 0 {
			err = errors.New("it has no " + landmark)
		}
		if err == nil {
			return library{lib, name}, nil
		}
		tried = append(tried, fmt.Sprintf("%s (%s)", name, strings.TrimPrefix(err.Error(), name+": ")))
	}
	return library{}, fmt.Errorf("%w: tried %s; %s", ErrNoLibrary, strings.Join(tried, " and "), remedy)
}
