//go:build !windows

package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// registered returns where the ICD loader looks, and what it finds. OCL_ICD_VENDORS is a folder for Khronos's
// loader; ocl-icd also takes one entry, or a library.
func registered() (place string, list []entry) {
	system := cmp.Or(os.Getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors")
	place, list = cmp.Or(os.Getenv("OCL_ICD_VENDORS"), system), fromFilenames()
	files, err := os.ReadDir(place)
	switch {
	case err == nil:
		for _, f := range files {
			if filepath.Ext(f.Name()) == ".icd" {
				list = append(list, readEntry(filepath.Join(place, f.Name())))
			}
		}
	case errors.Is(err, fs.ErrPermission):
		list = append(list, entry{origin: place, fault: err.Error(), remedy: "make the folder readable"})
	case place == system:
	case filepath.Ext(place) == ".icd":
		if _, err := os.Stat(filepath.Join(system, place)); err == nil && filepath.Base(place) == place {
			place = filepath.Join(system, place)
		}
		list = append(list, readEntry(place))
	default:
		list = append(list, entry{origin: "OCL_ICD_VENDORS", library: place})
	}
	return place, list
}

// readEntry reads an .icd file as the loaders do: all of it, less one final line feed, is the library's name.
func readEntry(path string) entry {
	e := entry{origin: path, remedy: "save the file as the library's name or path on one line, with no BOM and a Unix line ending"}
	data, err := os.ReadFile(path)
	e.library = strings.TrimSuffix(string(data), "\n")
	switch {
	case err != nil:
		e.fault, e.remedy = errors.Unwrap(err).Error(), "reinstall the driver so that the file can be read, or remove what names it"
	case e.library == "":
		e.fault = "the file is empty"
	case strings.Trim(e.library, " \t\ufeff") != e.library || strings.ContainsAny(e.library, "\r\n\x00"):
		e.fault = fmt.Sprintf("the loader takes all of %.200q for the library's name", e.library)
	}
	return e
}

// isolate returns the variables under which the loader sees e alone, or nil if that cannot be arranged.
func isolate(e entry) (env []string, cleanUp func()) {
	dir, err := os.MkdirTemp("", "clx-doctor")
	if err != nil {
		return nil, func() {}
	}
	if os.WriteFile(filepath.Join(dir, "only.icd"), []byte(e.library+"\n"), 0o600) == nil {
		env = []string{"OCL_ICD_VENDORS=" + dir, "OCL_ICD_FILENAMES="}
	}
	return env, func() { os.RemoveAll(dir) }
}
