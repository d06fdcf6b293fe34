package doctor

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/windows/registry"
)

func TestRegistryEntries(t *testing.T) {
	path := fmt.Sprint(`Software\clx-test-`, os.Getpid())
	create := func(path string) registry.Key {
		key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.ALL_ACCESS)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			key.Close()
			registry.DeleteKey(registry.CURRENT_USER, path)
		})
		return key
	}
	key := create(path)
	if err := errors.Join(
		key.SetDWordValue(`C:\on.dll`, 0),
		key.SetDWordValue(`C:\off.dll`, 1),
		create(path+`\0000`).SetStringValue("OpenCLDriverName", "one.dll"),
		create(path+`\0001`).SetStringsValue("OpenCLDriverName", []string{"two.dll", "three.dll"}),
		create(path+`\0002`).SetStringValue("DriverDesc", "no OpenCL"),
	); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range append(vendors(registry.CURRENT_USER, "HKCU", path), adapters(registry.CURRENT_USER, "HKCU", path)...) {
		got = append(got, e.library)
	}
	if want := []string{`C:\on.dll`, "one.dll", "two.dll", "three.dll"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
