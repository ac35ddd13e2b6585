package versioning

import (
	"fmt"
	"slices"
	"testing"
)

func TestHistoryGivesBackEachVersion(t *testing.T) {
	var h History
	doc := Values{}
	for i, writes := range []Values{{"a": {Decimal, "1"}}, {"a": {Decimal, "1.0"}, "b": {Text, "x"}}, {"b": {}}} {
		doc.Write(writes)
		if h.IsLatest(doc) || h.Add(doc, i/2) != i+1 || !h.IsLatest(doc) {
			t.Fatalf("version %d was not added", i+1)
		}
	}
	want := []string{"1 [] map[a:1]", "2 [1] map[a:1.0 b:x]", "3 [2 1] map[a:1.0]"}
	for first := 1; first <= h.Len()+1; first++ {
		var got []string
		for n, stored := range h.From(first) {
			got = append(got, fmt.Sprint(n, h.Parents(n), stored))
			clear(stored)
		}
		if !slices.Equal(got, want[first-1:]) {
			t.Errorf("from %d: got %q", first, got)
		}
	}
}

func TestDiffComparesMeaning(t *testing.T) {
	before := Values{"same": {Decimal, "1"}, "gone": {Text, "x"}, "changed": {Integer, "1"}}
	after := Values{"same": {Decimal, "1.00"}, "new": {Text, ""}, "changed": {Integer, "2"}}
	want := []Change{{"changed", before["changed"], after["changed"]}, {"gone", before["gone"], Value{}}, {"new", Value{}, after["new"]}}
	if got := Diff(before, after); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
