package casefile_test

import "testing"

func TestACorrectionToTheSameValueUndoesNothing(t *testing.T) {
	s := tell(t, "{key: a, reads: [], writes: [x, y]}, {key: b, reads: [x], writes: [], effect: compensable}, "+
		"{key: c, reads: [y], writes: [], effect: compensable}", "start>a>b>c>end", "")
	s.run("a", "x=1 y=1")
	s.run("b", "")
	s.run("c", "")

	same(t, "undone", activities(s.apply(correct("x=1")).Undo), "")
	s.is("completed")
	same(t, "undone when only y differs", activities(s.apply(correct("x=1 y=2")).Undo), "c")
}
