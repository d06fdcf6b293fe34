package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// registry is a small cl.xml. A test adds to it at the comments.
const registry = `<registry>
<types>
	<type category="basetype" name="int32_t"/>
	<type category="define">typedef <type>cl_bitfield</type> <name>cl_svm_flags</name>;</type>
	<type category="define">typedef <type>int32_t</type> <name>cl_int</name> __attribute__((aligned(4)));</type>
	<type category="define">typedef <type>float</type> <name>cl_float</name>;</type>
	<type category="define">typedef <type>uint64_t</type> <name>cl_bitfield</name>;</type>
	<type category="define">typedef <type>uint32_t</type> <name>cl_device_info</name>;</type>
	<type category="define">typedef struct _cl_device_id * <name>cl_device_id</name>;</type>
	<type category="struct" name="cl_pair"><member>size_t first_half</member><member>const void* rest</member></type>
	<!--type-->
</types>
<enums name="ErrorCodes.0"><enum name="CL_SUCCESS" value="0"/></enums>
<enums name="cl_svm_flags" type="bitmask"><enum name="CL_FINE" bitpos="33"/></enums>
<enums name="numbers" start="1"><enum name="CL_DEVICE_NAME" value="0x102B"/><enum name="CL_DRAFT" value="?"/><!--enum--></enums>
<commands>
	<command suffix="CL_API_SUFFIX__VERSION_1_0"><proto>cl_device_id <name>clMake</name></proto>
		<param>const cl_pair* svm_pairs</param><param>void (CL_CALLBACK* pfn_notify)(void* user_data)</param>
		<param>void* user_data</param><param>cl_int* errcode_ret</param></command>
	<command><proto>cl_int <name>clTestKHR</name></proto><!--param--></command>
	<command><proto>cl_float <name>clDraftKHR</name></proto></command>
	<!--command-->
</commands>
<feature api="opencl" name="CL_VERSION_1_0" number="1.0">
	<require><command name="clMake"/><!--require--></require>
	<require comment="cl_device_info"><enum name="CL_DEVICE_NAME"/><!--key--></require>
</feature>
<extensions>
	<extension name="cl_khr_test" supported="opencl"><require><command name="clTestKHR"/></require></extension>
	<extension name="cl_khr_draft" supported="opencl" experimental="true">
		<require><command name="clDraftKHR"/><enum name="CL_DRAFT"/></require></extension>
	<!--extension-->
</extensions>
</registry>`

const results = "string CL_DEVICE_NAME\n"

// with returns the registry with text added at each place, given in pairs.
func with(pairs ...string) []byte {
	xml := registry
	for i := 0; i < len(pairs); i += 2 {
		xml = strings.Replace(xml, "<!--"+pairs[i]+"-->", pairs[i+1], 1)
	}
	return []byte(xml)
}

func words(n int) string { return strings.Repeat("<param>size_t word</param>", n) }

const narrow = "<param>cl_int narrow</param>"

func TestOutput(t *testing.T) {
	files, err := generate(with(), results)
	if err != nil {
		t.Fatal(err)
	}
	for name, wants := range map[string][]string{
		"abi/ztypes.go":         {"type Int = int32", "type SVMFlags uint64", "type DeviceID uintptr", "FirstHalf Size Rest unsafe.Pointer"},
		"abi/zconstants.go":     {"CL_SUCCESS Status = 0", "CL_FINE = 1 << 33"},
		"abi/znames.go":         {"bitsString(v, namesOfSVMFlags)", "enumString(v, namesOfDeviceInfo)"},
		"loader/zcore.go":       {"func Make(svmPairs *abi.Pair, pfnNotify uintptr, userData uintptr) (abi.DeviceID, error)", "runtime.KeepAlive(svmPairs)"},
		"loader/zextensions.go": {"func (e *Extensions) TestKHR() error"},
		"clx/info/zkeys.go":     {"DeviceName clx.DeviceInfo[string] = abi.CL_DEVICE_NAME"},
	} {
		text := strings.Join(strings.Fields(string(files[name])), " ")
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
		if strings.Contains(strings.ToLower(text), "draft") {
			t.Errorf("%s has part of an experimental extension", name)
		}
	}
}

func TestCallShapesAtTheLimit(t *testing.T) {
	for name, params := range map[string]string{
		"16 arguments":             words(16),
		"narrow eighth and ninth":  words(7) + narrow + narrow,
		"narrow ones apart":        words(8) + narrow + words(1) + narrow,
		"pointers to narrow types": words(8) + "<param>cl_float* x</param><param>cl_int* y</param>",
	} {
		if _, err := generate(with("param", params), results); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	command := func(attrs, result string) []byte {
		return with("command", "<command "+attrs+"><proto>"+result+" <name>clNew</name></proto></command>", "require", `<command name="clNew"/>`)
	}
	define := func(text string) []byte {
		return with("type", `<type category="define" name="cl_new">`+text+"</type>")
	}
	for _, c := range []struct {
		xml  []byte
		want string
	}{
		// The three rules on the shape of a call.
		{with("param", "<param>cl_float x</param>"), "clTestKHR: x is a cl_float by value"},
		{with("param", "<param>double x</param>"), "x is a double by value"},
		{with("param", "<param>cl_pair x</param>"), "x is a cl_pair by value"},
		{command("", "cl_float"), "clNew is a cl_float by value"},
		{with("param", words(17)), "17 arguments"},
		{with("param", words(8)+narrow+"<param>cl_device_info info</param>"), "narrow and info are adjacent 32-bit"},

		{nil, "want one registry element"},
		{[]byte(registry[:500]), "XML syntax error"},
		{with("type", "<alias/>"), "line 11: unknown element registry/types/alias"},
		{with("enum", `<enum name="CL_X" alias="CL_Y"/>`), "unknown attribute alias"},
		{with("enum", `<enum name="CL_X" value="1 + 2"/>`), `CL_X: cannot read the value "1 + 2"`},
		{with("enum", `<enum name="CL_X" bitpos="64"/>`), "cannot read the bit position"},
		{with("type", `<type category="union" name="cl_new"/>`), `unknown category "union"`},
		{with("type", `<type category="basetype" name="long"/>`), "long: unknown base type"},
		{with("type", `<type category="struct" name="cl_new"><member>cl_int x : 3</member></type>`), `cannot read "cl_int x : 3"`},
		{with("type", `<type category="struct" name="cl_new"><member>char x[]</member></type>`), "no known size"},
		{with("type", `<type category="define">typedef int <name>cl_PAIR</name>;</type>`), "would both be Pair"},
		{define("typedef cl_absent cl_new;"), "unknown base type"},
		{define("typedef void (*cl_new)(int);"), "cannot read"},
		{define("#define cl_new(x) x"), "cannot read the macro"},
		{with("param", "<param>cl_absent* x</param>"), "unknown type cl_absent"},
		{with("param", "<param>size_t x[3]</param>"), "cannot pass parameter x"},
		{with("param", "<param>size_t range</param>"), "range is taken in Go"},
		{with("param", "<param>cl_int* errcode_ret</param>"+words(1)), "errcode_ret is not the last"},
		{command("", "size_t"), "unknown kind of result"},
		{command(`suffix="CL_NEW"`, "cl_int"), "unknown suffix"},
		{with("command", "<command><proto>cl_int <name>clNew</name></proto></command>"), "in no version and no extension"},
		{with("require", `<command name="clAbsent"/>`), "clAbsent, which is not defined"},
		{with("require", `<command name="clTestKHR"/>`), "in both OpenCL 1.0 and cl_khr_test"},
		{with("extension", `<extension name="cl_new" supported="disabled"/>`), `supported="disabled"`},
		{with("enum", `<enum name="CL_DEVICE_NEW" value="1"/>`, "key", `<enum name="CL_DEVICE_NEW"/>`), "results.txt lacks CL_DEVICE_NEW"},
		{with("command", "<command><proto>cl_int <name>clNew</name></proto><param>size_t* param_value_size_ret</param></command>",
			"require", `<command name="clNew"/>`), "a query with no key type"},
	} {
		if _, err := generate(c.xml, results); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want one with %q", err, c.want)
		}
	}
	for table, want := range map[string]string{
		results + "int CL_DEVICE_GONE": "CL_DEVICE_GONE, which is no core query parameter",
		results + "int CL_DEVICE_NAME": "CL_DEVICE_NAME exactly one type",
	} {
		if _, err := generate(with(), table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestFailureWritesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "cl.xml")
	if err := os.WriteFile(path, with(), 0o666); err != nil {
		t.Fatal(err)
	}
	// The real table of result types does not fit the small registry.
	if err := run(path, dir); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got the error %v, want one that names the registry", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
