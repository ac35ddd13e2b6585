package store

import (
	"slices"
	"testing"
)

func TestWhenAGroupSetsOut(t *testing.T) {
	for overlaps, want := range map[bool][]int{false: {1, 2*fullGroup + 1}, true: {1, fullGroup, fullGroup + 1}} {
		q := appendQueue{overlaps: overlaps}
		var members, underWay group
		var groups []group
		collect := func(g group) {
			if g != nil {
				groups = append(groups, g)
				underWay = append(underWay, g...)
			}
		}
		for range 2*fullGroup + 3 {
			m, g := q.join(&Change{})
			members = append(members, m)
			collect(g)
		}
		if q.leave(members[0]) || !q.leave(members[len(members)-1]) {
			t.Error("only a member who still waits may leave")
		}
		var sizes []int
		for i := 0; i < len(groups); i++ {
			sizes = append(sizes, len(groups[i]))
			collect(q.finish(groups[i], nil))
		}
		if !slices.Equal(sizes, want) || !slices.Equal(underWay, members[:len(members)-1]) || q.underWay != 0 {
			t.Errorf("overlaps %v: groups of %v, and %d under way", overlaps, sizes, q.underWay)
		}
	}
}
