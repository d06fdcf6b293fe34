package clx

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unsafe"

	"github.com/opencl/opencl/abi"
)

// A NameVersion is an entry of the lists that name a feature, an extension or a language with its version.
type NameVersion struct {
	Name    string
	Version abi.Version
}

// String returns the name and the version.
func (n NameVersion) String() string { return n.Name + " " + n.Version.String() }

// decode reads a query's result into v, and reports whether it has the size of one.
func decode[T any](data []byte, v *T) (ok bool, err error) {
	switch v := any(v).(type) {
	case *string:
		*v = cString(data)
	case *[]string:
		*v = strings.FieldsFunc(cString(data), func(r rune) bool { return r == ';' || unicode.IsSpace(r) })
	case *bool:
		var b abi.Bool
		ok, err = decode(data, &b)
		*v = b != 0
		return ok, err
	case *[]NameVersion:
		var list []abi.NameVersion
		ok, err = decode(data, &list)
		for _, n := range list {
			*v = append(*v, NameVersion{cString(n.Name[:]), n.Version})
		}
		return ok, err
	case **Platform:
		var h abi.PlatformID
		if ok, err = decode(data, &h); h != 0 {
			*v, err = platformOf(h)
		}
		return ok, err
	case **Device:
		var h abi.DeviceID
		if ok, err = decode(data, &h); h != 0 {
			*v, err = deviceOf(h)
		}
		return ok, err
	case *[]*Device:
		var handles []abi.DeviceID
		if ok, err = decode(data, &handles); ok {
			*v, err = devicesOf(handles)
		}
		return ok, err
	default:
		return decodePlain(data, reflect.TypeFor[T](), dataOf(v))
	}
	return true, nil
}

// decodePlain is decode for numbers, arrays and structs of them, and slices of those. v points to a t.
func decodePlain(data []byte, t reflect.Type, v unsafe.Pointer) (bool, error) {
	if t.Kind() == reflect.Slice && plain(t.Elem()) && t.Elem().Size() > 0 {
		size := int(t.Elem().Size())
		if len(data)%size != 0 {
			return false, nil
		}
		// Every slice has the same header, and the allocation below is aligned for any element.
		words := make([]uint64, (len(data)+7)/8)
		copy(bytesOf(words), data)
		n := len(data) / size
		*(*[]byte)(v) = bytesOf(words)[:n:n]
		return true, nil
	}
	if !plain(t) {
		return false, fmt.Errorf("a query cannot give a %v", t)
	}
	if len(data) != int(t.Size()) {
		return false, nil
	}
	copy(unsafe.Slice((*byte)(v), len(data)), data)
	return true, nil
}

// plain reports whether any bytes are a valid t.
func plain(t reflect.Type) bool {
	switch k := t.Kind(); k {
	case reflect.Array:
		return plain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() { // ranging over t.Fields would allocate, for every kind
			if !plain(t.Field(i).Type) {
				return false
			}
		}
		return true
	default:
		return isNumber(k)
	}
}

func isNumber(k reflect.Kind) bool { return k >= reflect.Int && k <= reflect.Float64 }

func cString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
