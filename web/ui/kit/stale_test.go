package kit_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func TestAStaleFormIsMergedControlByControl(t *testing.T) {
	for _, c := range []struct{ shown, typed, stored, want, clash string }{
		{"a=1&b=1", "a=2&b=1", "a=1&b=3", "a=2&b=3", ""},
		{"a=1", "a=2", "a=2", "a=2", ""},
		{"a=1", "a=1", "", "", ""},
		{"", "b=on", "a=1", "a=1&b=on", ""},
		{"a=1&box=on", "a=1", "a=2&box=on", "a=2", ""},
		{"a=x%0Ay", "a=x%0D%0Ay", "a=z", "a=z", ""},
		{"a=1&b=1", "a=2&b=1", "a=3&b=3", "a=2&b=3", "A was changed to “3”"},
		{"a=1", "a=2", "a=", "a=2", "A was emptied"},
	} {
		parse := func(query string) url.Values {
			values, err := url.ParseQuery(query)
			if err != nil {
				t.Fatal(err)
			}
			return values
		}
		f := kit.Form{Values: parse(c.typed)}
		f.Set(kit.RevisionField, kit.Stored(parse(c.shown)).Get(kit.RevisionField))

		err := f.Merge(parse(c.stored), strings.ToUpper)
		if c.clash == "" && err != nil {
			t.Errorf("%v: %v", c, err)
		}
		if c.clash != "" && (!problem.Is(err, problem.Changed) || !strings.HasPrefix(problem.From(err).Causes[0].Message, c.clash)) {
			t.Errorf("%v: got %#v", c, err)
		}
		if err := f.Merge(parse(c.stored), strings.ToUpper); err != nil {
			t.Errorf("%v: sent again, it gave %v", c, err)
		}
		if f.Del(kit.RevisionField); f.Encode() != c.want {
			t.Errorf("%v: the form holds %s", c, f.Encode())
		}
	}
}
