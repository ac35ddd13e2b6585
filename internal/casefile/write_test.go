package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

func (s story) set(field, value string, reads ...string) {
	s.t.Helper()
	ok(s.t, s.Set("a change from outside", reads, versioning.Values{field: must(versioning.Parse(versioning.Integer, value))(s.t)}))
}

func TestAnOutsideWriteKeepsItsPlaceBetweenRedos(t *testing.T) {
	s := tell(t, "{key: a, reads: [x], writes: [x, y]}, {key: b, reads: [x, y], writes: [z]}", "start>a>b>end", "x=0")
	a := s.run("a", "x=1 y=1")
	s.set("x", "5")
	s.run("b", "z=1")
	s.apply(rollback(a))
	same(t, "x before the write", s.run("a", "x=2 y=2").Inputs["x"].String(), "0")
	same(t, "x after it", s.run("b", "z=2").Inputs["x"].String(), "5")
	same(t, "x in the end", s.Run.Document()["x"].String(), "5")
}

func TestAnOutsideWriteIsUndoneWithWhatItRead(t *testing.T) {
	s := tell(t, plain, "start>a>d>end", "")
	a := s.run("a", "x=1")
	s.set("y", "1", "x")
	s.set("z", "1")
	s.apply(rollback(a))
	s.set("z", "2")
	s.run("a", "x=2")
	s.run("d", "")
	same(t, "the fields", s.Run.Document().Keys(), []string{"x", "z"})
	same(t, "the later write", s.Run.Document()["z"].String(), "2")
}
