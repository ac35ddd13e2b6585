// Package flat copies Go values to bytes that are small and quick to read back.
//
// It copies the fields that encoding/json would, by their position and not their
// name. The bytes therefore suit only the program that wrote them: never store or send them.
package flat

import (
	"reflect"
	"sync"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// These types hide their fields, and are copied by their own methods.
var (
	timeType   = reflect.TypeFor[time.Time]()
	valuesType = reflect.TypeFor[versioning.Values]()
)

var fieldsByType sync.Map

// fieldsOf returns the indexes of those fields of a struct that are copied.
func fieldsOf(t reflect.Type) []int {
	if known, found := fieldsByType.Load(t); found {
		return known.([]int)
	}
	var fields []int
	for f := range t.Fields() {
		if (f.IsExported() || f.Anonymous) && f.Tag.Get("json") != "-" {
			fields = append(fields, f.Index[0])
		}
	}
	if len(fields) == 0 && t.NumField() > 0 || len(fields) > 64 {
		panic("flat: cannot copy " + t.String())
	}
	fieldsByType.Store(t, fields)
	return fields
}
