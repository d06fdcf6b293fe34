package quirks

import "testing"

func TestOf(t *testing.T) {
	if s := Of("Clover", "OpenCL 1.1 Mesa 22.3.6"); !s.Has(FinishLaunches) || s.Has(NoLinker) {
		t.Errorf("Clover has quirks %b", s)
	}
	if s := Of("Another Vendor", "OpenCL 3.0 like Clover"); s != 0 {
		t.Errorf("an unknown driver has quirks %b", s)
	}
}

func TestEveryEntrySaysWhy(t *testing.T) {
	for _, e := range Table {
		if e.Quirk == 0 || e.Versions == "" || e.Symptom == "" {
			t.Errorf("incomplete entry %+v", e)
		}
	}
}
