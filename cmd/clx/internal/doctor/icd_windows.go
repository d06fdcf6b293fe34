package doctor

import (
	"golang.org/x/sys/windows/registry"
)

const vendorsKey = `SOFTWARE\Khronos\OpenCL\Vendors`

// deviceClasses hold the keys of display adapters and of their software components.
var deviceClasses = []string{
	`SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}`,
	`SYSTEM\CurrentControlSet\Control\Class\{5c4c3332-344d-483c-8739-259e934c9cc8}`,
}

// registered returns where the ICD loader looks, and what it finds.
func registered() (place string, list []entry) {
	list = append(fromFilenames(), vendors(registry.LOCAL_MACHINE, "HKLM", vendorsKey)...)
	for _, class := range deviceClasses {
		list = append(list, adapters(registry.LOCAL_MACHINE, "HKLM", class)...)
	}
	return `HKLM\` + vendorsKey + " and the display adapters", list
}

// vendors reads a key whose values are named after libraries, and are 0 unless the driver is switched off.
func vendors(root registry.Key, rootName, path string) (list []entry) {
	key, err := registry.OpenKey(root, path, registry.READ)
	if err != nil {
		return nil
	}
	defer key.Close()
	names, _ := key.ReadValueNames(0) // those read before an error still count
	for _, name := range names {
		if off, _, err := key.GetIntegerValue(name); err == nil && off == 0 {
			list = append(list, entry{origin: `the value in ` + rootName + `\` + path, library: name})
		}
	}
	return list
}

// adapters reads the OpenCLDriverName of each device of a class.
func adapters(root registry.Key, rootName, class string) (list []entry) {
	key, err := registry.OpenKey(root, class, registry.READ)
	if err != nil {
		return nil
	}
	defer key.Close()
	devices, _ := key.ReadSubKeyNames(0) // those read before an error still count
	for _, name := range devices {
		device, err := registry.OpenKey(key, name, registry.READ)
		if err != nil {
			continue
		}
		libraries, _, _ := device.GetStringsValue("OpenCLDriverName") // the value is a list or a string, if it is there
		if library, _, err := device.GetStringValue("OpenCLDriverName"); err == nil {
			libraries = []string{library}
		}
		device.Close()
		for _, library := range libraries {
			list = append(list, entry{origin: `OpenCLDriverName in ` + rootName + `\` + class + `\` + name, library: library})
		}
	}
	return list
}

// isolate returns nil: on Windows no variable hides the registered drivers.
func isolate(entry) (env []string, cleanUp func()) { return nil, func() {} }
