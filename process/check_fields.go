package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// declaredAccess gives the stored fields that the definition says n reads and writes.
func (p *Process) declaredAccess(n *Node) (reads, writes []string) {
	return p.schema.Stored(n.Reads), n.Writes
}

func (c *checker) checkConflicts() {
	for _, x := range c.conflicts(c.declaredAccess) {
		verb := "reads"
		if slices.Contains(x.other.Writes, x.field) {
			verb = "writes"
		}
		c.warn("conflicted_field", x.writer.path+".writes",
			"%q writes %q while %q %s it in another arm of %q; "+
				"the result depends on which comes first, and a recovery redoes more",
			x.writer.Key, x.field, c.authorsKey(x.other), verb, c.authorsKey(x.fork))
	}
}

// checkFieldUse says nothing that an activity with unknown reads or writes could disprove.
func (c *checker) checkFieldUse() {
	readers, written := map[string]*Node{}, map[string]bool{}
	var unknownReads, unknownWrites bool
	for _, n := range slices.Backward(c.nodes) {
		for _, key := range n.Reads {
			readers[key] = n
		}
		for _, key := range n.Writes {
			written[key] = true
		}
		if a := n.Activity; a != nil {
			unknownReads = unknownReads || a.Reads == nil
			unknownWrites = unknownWrites || a.Writes == nil
		}
	}
	readByRule := map[string]bool{}
	for _, r := range c.rules {
		for _, key := range c.schema.Expand(r.Reads()) {
			readByRule[key] = true
		}
		for _, key := range c.schema.Columns(c.schema.Expand(r.Sets())) {
			written[key] = true
		}
	}
	for i, f := range c.def.Fields {
		key := f.Key
		if f.Type == versioning.Table { // whoever uses any of it uses its rows
			key = f.RowsKey()
		}
		switch path := itemPath("fields", i); {
		case f.IsDerived() || written[key] || unknownWrites:
		case readers[key] != nil:
			c.warn("no_writer", path,
				"%q reads %q, which no activity writes; it is empty unless it is given as a start value",
				c.authorsKey(readers[key]), f.Key)
		case slices.Contains(c.def.Listed, f.Key):
		case !unknownReads && !readByRule[key] && len(c.schema.WithDerived([]string{key})) == 1:
			c.warn("unused_field", path, "nothing reads or writes the field %q", f.Key)
		}
	}
}

func (c *checker) checkOptions() {
	for i, f := range c.def.Fields {
		if f.Type != versioning.Choice && len(f.Options) > 0 {
			c.warn("unused_options", itemPath("fields", i)+".options",
				"%q is not a choice, so its options are ignored", f.Key)
		}
	}
	for _, e := range c.edges {
		if e.guard == nil {
			continue
		}
		for _, match := range e.guard.Matches() {
			f, _ := c.schema.Field(match.Field)
			if f.Type == versioning.Choice && !slices.Contains(f.Options, match.Text) {
				c.warn("not_an_option", itemPath("flows", e.index)+".when",
					"the guard compares %q with %s, which is not one of its options%s",
					f.Key, quoted(match.Text), c.hint(match.Text, f.Options))
			}
		}
	}
}
