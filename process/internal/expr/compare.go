package expr

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
)

// comparable fails unless a and b may be of one kind.
func (c *compiler) comparable(a, b term) (term, term) {
	a, b = align(a, b)
	for _, pair := range [][2]term{{a, b}, {b, a}} {
		if s, ok := pair[1].literal.(string); ok && pair[0].kind == moment {
			c.fail("compares a date with %q, which is not like 2027-03-01 or 2027-03-01T09:30:00Z", s)
		}
	}
	if !a.kind.admits(b.kind) {
		c.fail("compares %s with %s", a.kind, b.kind)
	}
	return a, b
}

func (c *compiler) noteMatch(field, value term) {
	if s, ok := value.literal.(string); ok && field.field != "" {
		c.matches = append(c.matches, Match{field.field, s})
	}
}

// equality is never null: null equals null and nothing else.
func (c *compiler) equality(want bool, a, b term) term {
	a, b = c.comparable(a, b)
	c.noteMatch(a, b)
	c.noteMatch(b, a)
	t := term{kind: truth, eval: func(s *state) any { return s.equal(a.eval(s), b.eval(s)) == want }}
	if want {
		t.bounds = boundsOf(a, "==", b)
	}
	return t
}

func (c *compiler) ordering(symbol string, a, b term) term {
	a, b = c.comparable(a, b)
	for _, t := range []term{a, b} {
		if t.kind == list || t.kind == object {
			c.fail("uses %s on %s, which has no order", symbol, t.kind)
		}
	}
	holds := [3]bool{symbol[0] == '<', len(symbol) == 2, symbol[0] == '>'}
	return term{kind: truth, bounds: boundsOf(a, symbol, b), eval: func(s *state) any {
		if order, ok := s.compare(a.eval(s), b.eval(s)); ok {
			return holds[order+1]
		}
		return nil
	}}
}

func (s *state) equal(a, b any) bool {
	if !s.spend(1) {
		return false
	}
	switch x := a.(type) {
	case nil:
		return b == nil
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, s.equal)
	case map[string]any:
		y, ok := b.(map[string]any)
		if hash := contentOf(x); hash != "" {
			return hash == contentOf(y)
		}
		// In key order, so that the cost is the same every time.
		return ok && len(x) == len(y) && !slices.ContainsFunc(s.keys(x), func(key string) bool {
			other, has := y[key]
			return !has || !s.equal(x[key], other)
		})
	}
	order, ok := s.compare(a, b)
	return ok && order == 0
}

func (s *state) keys(m map[string]any) []string {
	keys := slices.Sorted(maps.Keys(m))
	for _, key := range keys {
		s.spend(1 + weight(key))
	}
	return keys
}

// compare returns -1, 0 or 1, or false if a and b have no order between them.
func (s *state) compare(a, b any) (int, bool) {
	if !s.spend(weight(a) + weight(b)) {
		return 0, false
	}
	switch x := a.(type) {
	case *apd.Decimal:
		if y, ok := b.(*apd.Decimal); ok {
			return x.Cmp(y), true
		}
	case string:
		if y, ok := b.(string); ok {
			return strings.Compare(x, y), true
		}
	case bool:
		if y, ok := b.(bool); ok {
			return cmp.Compare(rank(x), rank(y)), true
		}
	case time.Duration:
		if y, ok := b.(time.Duration); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, okX := toInstant(a).(instant)
	y, okY := toInstant(b).(instant)
	return x.Compare(y.Time), okX && okY
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}
