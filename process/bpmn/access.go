package bpmn

import "cmp"

// access is what a file shows of the variables that something uses.
type access struct{ reads, writes set }

// set is some names. It is complete only if something in the file keeps the
// activity to them, and nothing casts doubt on that.
type set struct {
	names   []string
	bounded bool
	doubt   *doubt // the first that was met
}

// doubt is a part of the file that may use variables which it does not name.
type doubt struct {
	at *element
	// cause completes "because of".
	cause string
}

func (s *set) add(names ...string) {
	for _, name := range names {
		name = toKey(name)
		if name != "" {
			s.names = append(s.names, name)
		}
	}
}

func (s *set) suspect(at *element, cause string) {
	if s.doubt == nil {
		s.doubt = &doubt{at, cause}
	}
}

// include adds the names and the doubt of another set.
func (s *set) include(other set) {
	s.names = append(s.names, other.names...)
	s.doubt = cmp.Or(s.doubt, other.doubt)
}

// isEmpty reports whether the set neither has a name nor may have one.
func (s *set) isEmpty() bool { return len(s.names) == 0 && s.doubt == nil }

// result returns the set as a definition has it: nil if nothing is known, and with more if it is a lower bound.
func (s *set) result() (names []string, more bool) {
	isComplete := s.bounded && s.doubt == nil
	switch {
	case len(s.names) > 0:
		return distinct(s.names), !isComplete
	case isComplete:
		return []string{}, false
	default:
		return nil, false
	}
}

// suspect notes something that may read and write any variable.
func (a *access) suspect(at *element, cause string) {
	a.reads.suspect(at, cause)
	a.writes.suspect(at, cause)
}

func (a *access) isEmpty() bool { return a.reads.isEmpty() && a.writes.isEmpty() }

// union returns all that some accesses use. What bounds a set of one bounds that of the whole.
func union(accesses ...access) (all access) {
	for _, a := range accesses {
		all.reads.include(a.reads)
		all.writes.include(a.writes)
		all.reads.bounded = all.reads.bounded || a.reads.bounded
		all.writes.bounded = all.writes.bounded || a.writes.bounded
	}
	return all
}
