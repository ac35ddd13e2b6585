package flat

import (
	"encoding/binary"
	"reflect"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Append adds what a pointer points to. It panics on a type that it cannot copy.
func Append(b []byte, pointer any) []byte { return appendValue(b, reflect.ValueOf(pointer).Elem()) }

// AppendInt adds a number.
func AppendInt(b []byte, n int64) []byte { return binary.AppendUvarint(b, uint64(n)) } //nolint:gosec // Int turns it back

// AppendString adds a string.
func AppendString(b []byte, s string) []byte { return append(AppendInt(b, int64(len(s))), s...) }

func appendValue(b []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return appendBool(b, v.Bool())
	case kind == reflect.Int:
		return AppendInt(b, v.Int())
	case kind == reflect.String:
		return AppendString(b, v.String())
	case v.Type() == timeType:
		return AppendString(b, v.Interface().(time.Time).Format(time.RFC3339Nano))
	case kind == reflect.Struct:
		return appendStruct(b, v)
	case kind != reflect.Pointer && kind != reflect.Slice && kind != reflect.Map:
		panic("flat: cannot copy " + v.Type().String())
	case v.IsNil():
		return appendBool(b, false)
	case kind == reflect.Pointer:
		return appendValue(appendBool(b, true), v.Elem())
	default:
		return appendElements(AppendInt(b, 1+int64(v.Len())), v)
	}
}

func appendBool(b []byte, set bool) []byte {
	if set {
		return append(b, 1)
	}
	return append(b, 0)
}

// appendStruct adds a bit for each field, and then those that are not zero.
func appendStruct(b []byte, v reflect.Value) []byte {
	fields, set := fieldsOf(v.Type()), int64(0)
	for bit, i := range fields {
		if !v.Field(i).IsZero() {
			set |= 1 << bit
		}
	}
	b = AppendInt(b, set)
	for bit, i := range fields {
		if set&(1<<bit) != 0 {
			b = appendValue(b, v.Field(i))
		}
	}
	return b
}

func appendElements(b []byte, v reflect.Value) []byte {
	switch {
	case v.Type() == valuesType:
		for key, value := range v.Interface().(versioning.Values) {
			b = AppendString(AppendString(AppendString(b, key), string(value.Type())), value.String())
		}
	case v.Kind() == reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			b = appendValue(appendValue(b, entry.Key()), entry.Value())
		}
	case v.Type().Elem().Kind() == reflect.Uint8:
		b = append(b, v.Bytes()...)
	default:
		for i := range v.Len() {
			b = appendValue(b, v.Index(i))
		}
	}
	return b
}
