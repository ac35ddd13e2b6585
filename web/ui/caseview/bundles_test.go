package caseview

import (
	"fmt"
	"strings"
	"testing"
)

func TestItemsInWords(t *testing.T) {
	for items, want := range map[string]string{
		"7":                          "7",
		"10 9 8 6 5 4":               "4 to 6 and 8 to 10",
		"1 2 4":                      "1, 2 and 4",
		"1 3 5 7 9 11 13 14 15":      "1, 3, 5, 7, 9, 11 and 3 more",
		"007 8 9":                    "007, 8, 9",
		"ann bob cy di ed flo gus h": "ann, bob, cy, di, ed, flo and 2 more",
	} {
		if got := ItemsInWords(strings.Fields(items)); got != want {
			t.Errorf("%s: got %q, want %q", items, got, want)
		}
	}
}

func TestOnlyManyItemsOfOneActivityAreBundled(t *testing.T) {
	entries := strings.Fields("a/1 b/1 a/2 c/ b/2 c/ a/3 c/")
	got := fmt.Sprint(Bundled(entries, 3, func(entry string) Likeness {
		activity, item, _ := strings.Cut(entry, "/")
		return Like(activity, item)
	}))
	if want := "[[a/1 a/2 a/3] [b/1] [c/] [b/2] [c/] [c/]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
