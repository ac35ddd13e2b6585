package enact

import (
	"cmp"
	"maps"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Document is the fields of a run: the start values, then the writes of every committed step of the trace, in order.
// Control has passed some of those steps, and the rest are kept ahead of it.
type Document struct {
	schema *versioning.Schema
	access *access
	origin *Step
	passed *written
	ahead  *keptSteps
}

// Document returns a view that follows the run as it changes.
func (r *Run) Document() Document {
	return Document{schema: r.process.Schema(), access: &r.access, origin: r.Origin(), passed: &r.written, ahead: &r.kept}
}

// Stored returns the stored fields. It is good until the run changes, and the caller must not change it.
func (d Document) Stored() versioning.Values { return d.ahead.writtenOver(d.passed.values) }

// Whole returns the stored fields and the formulas over them.
func (d Document) Whole() versioning.Values { return d.schema.Derive(d.Stored()) }

// AtControl is [Document.Whole] as of where control is: without the kept steps that lie ahead.
func (d Document) AtControl() versioning.Values {
	return d.schema.Derive(d.passed.after(d.ahead.dueAtNewPlace("")))
}

// Lookup is [Document.Stored] for a few fields of what may be a long document.
func (d Document) Lookup() versioning.Lookup {
	if !d.ahead.writesAnything() {
		return d.passed.values.Get
	}
	return func(field string) versioning.Value { return d.ahead.valueOver(d.passed.values, field) }
}

// LookupAt is [Document.Lookup] without the kept work ahead, for an execution that control has come to or, if nil, a new one.
func (d Document) LookupAt(s *Step) versioning.Lookup {
	if s != nil && !s.reached {
		return d.Lookup()
	}
	return d.passed.values.Get
}

// Part returns as much of the document as some names stand for.
func (d Document) Part(names []string) versioning.Values {
	if !d.ahead.writesAnything() {
		return d.passed.part(nil, names)
	}
	var ahead, atControl []string
	for _, name := range names {
		if d.ahead.writesAny(d.schema.WithInputs([]string{name}), d.schema) {
			ahead = append(ahead, name)
		} else {
			atControl = append(atControl, name)
		}
	}
	part := versioning.Values{}
	maps.Copy(part, d.schema.Select(d.Lookup(), ahead, nil))
	maps.Copy(part, d.passed.part(nil, atControl))
	return part
}

// LastWriter returns the last step of the trace that wrote a stored field, reached or not, or else the origin.
func (d Document) LastWriter(field string) *Step {
	return cmp.Or(d.ahead.lastWriter(field), d.passed.writers[field], d.origin)
}
