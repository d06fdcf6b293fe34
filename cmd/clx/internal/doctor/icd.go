package doctor

import (
	"os"
	"path/filepath"
)

// An entry tells the ICD loader of one driver.
type entry struct {
	origin        string // the file, registry value or variable
	library       string
	fault, remedy string // if the entry itself is unusable
}

func (e entry) String() string { return e.origin + ": " + e.library }

// fromFilenames returns the entries of OCL_ICD_FILENAMES, which come on top of the registered ones.
func fromFilenames() []entry {
	var list []entry
	for _, name := range filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES")) {
		if name != "" {
			list = append(list, entry{origin: "the entry in OCL_ICD_FILENAMES", library: name})
		}
	}
	return list
}
