package process_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

func TestCompareSuggestsOnlyAClearRename(t *testing.T) {
	const first = `{key: p, fields: [{key: a, type: integer}, {key: b, type: integer}, {key: c, type: text, label: Name}],
		activities: [{key: one, reads: [], writes: []}, {key: two, reads: [], writes: []}],
		flows: [{from: start, to: one}, {from: one, to: two}, {from: two, to: end}]}`
	second := strings.NewReplacer("key: a,", "key: x,", "key: b,", "key: y,", "key: c, type: text", "key: z, type: date",
		"one, reads: []", "one, reads: [x]", "two", "last").Replace(first)
	compile := func(source string) *process.Process {
		def, err := process.Parse([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		p, err := process.Compile(def)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	if same := process.Compare(compile(first), compile(first)); same != nil {
		t.Errorf("a version differs from itself: %v", same)
	}
	var got []string
	for _, d := range process.Compare(compile(first), compile(second)) {
		for _, heir := range d.Heirs {
			if heir.IsLikely {
				got = append(got, d.Key+" is "+heir.Key)
			}
		}
		if !d.IsNew && !d.IsGone {
			got = append(got, fmt.Sprint(d.Key, d.Settings))
		}
	}
	if want := []string{"one[{reads [] [x]}]", "two is last", "c is z"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
