package flat_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/flat"
	"github.com/backstitch-bpm/backstitch/internal/seeded"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

// copyOf appends a value and reads it back, which must take all the bytes.
func copyOf[T any](t rapid.TB, value T) (copied T) {
	t.Helper()
	in := flat.Reader{Rest: string(flat.Append(nil, &value))}
	if in.Read(&copied); in.Err != nil || in.Rest != "" {
		t.Fatalf("got %v, and left %q", in.Err, in.Rest)
	}
	return copied
}

func checkCopy[T any](t rapid.TB, value T) {
	t.Helper()
	if got := copyOf(t, value); !reflect.DeepEqual(got, value) {
		t.Fatalf("got %#v, want %#v", got, value)
	}
}

func TestAnyValueComesBack(t *testing.T) {
	type Leaf struct {
		Set   bool
		Count int
		Name  versioning.Type
	}
	type tree struct {
		Leaf
		Maybe  *Leaf
		Leaves []Leaf
		Rows   [][]int
		ByName map[string]json.RawMessage
		ByKey  map[int]*string
	}
	rapid.Check(t, func(t *rapid.T) { checkCopy(t, rapid.Make[tree]().Draw(t, "tree")) })
}

func TestNilIsNotEmpty(t *testing.T) {
	checkCopy(t, [][]string{nil, {}, {""}})
	checkCopy(t, []versioning.Values{nil, {}, {"null": {}}})
	checkCopy(t, []*int{nil, new(0)})
}

func TestValuesKeepTheirTypeAndText(t *testing.T) {
	values := versioning.Values{}
	for typ, text := range map[versioning.Type]string{
		versioning.Text: " größer\n", versioning.Integer: "-9007199254740993", versioning.Decimal: "1.10", versioning.Boolean: "false",
		versioning.Date: "2024-02-29", versioning.JSON: `{"b":1.10,"a":1e400}`,
	} {
		value, err := versioning.Parse(typ, text)
		if err != nil {
			t.Fatal(err)
		}
		values[string(typ)] = value
	}
	checkCopy(t, values)
}

func TestATimeKeepsItsInstantAndOffset(t *testing.T) {
	for _, want := range []time.Time{{}, time.Date(9999, 12, 31, 23, 59, 59, 1, time.FixedZone("", -9000))} {
		if got := copyOf(t, want); got.Format(time.RFC3339Nano) != want.Format(time.RFC3339Nano) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestWhatJSONLeavesOutIsLeftOut(t *testing.T) {
	type fields struct {
		Kept    int
		Skipped int `json:"-"`
		hidden  int
	}
	if got := copyOf(t, fields{1, 2, 3}); got != (fields{Kept: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatCannotBeReadBackIsAnError(t *testing.T) {
	in := flat.Reader{Rest: string(flat.Append(nil, new(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC))))}
	if in.Read(new(time.Time)); in.Err == nil {
		t.Error("the year 10000 was read")
	}
}

func TestATypeThatWouldLoseDataIsRefused(t *testing.T) {
	for _, pointer := range []any{new(1.5), new(any(1)), new(versioning.Value)} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%T was copied", pointer)
				}
			}()
			flat.Append(nil, pointer)
		}()
	}
}
