package expr

// extreme is min or max of its terms, and of the elements of those that are lists.
// It skips nulls, and is null if there is nothing else, or if two cannot be compared.
func (c *compiler) extreme(name string, terms []term) term {
	if len(terms) == 0 {
		return c.fail("calls %s with nothing to compare", name)
	}
	better := 1
	if name == "min" {
		better = -1
	}
	return term{kind: c.sharedKind(name, terms), eval: func(s *state) any {
		var best any
		for _, t := range terms {
			v := t.eval(s)
			values, isList := v.([]any)
			if !isList {
				values = []any{v}
			}
			s.spend(len(values))
			for _, v := range values {
				if v == nil {
					continue
				}
				if best == nil {
					best = v
				}
				order, comparable := s.compare(v, best)
				if !comparable {
					return nil
				}
				if order*better > 0 {
					best = v
				}
			}
		}
		return best
	}}
}

func (c *compiler) sharedKind(user string, terms []term) kind {
	shared := dynamic
	for _, t := range terms {
		if t.kind != list && t.kind != dynamic {
			c.need(shared, user, t)
			shared = t.kind
		}
	}
	return shared
}
