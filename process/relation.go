package process

import (
	"fmt"
	"slices"
)

// Relation is one way in which the inputs and outputs of two activities relate.
type Relation struct {
	// Type is its number, 1 to 9, in Table 5 of Kumar and Wang.
	Type        int    `json:"type"`
	Description string `json:"description"`
	// Fields are those that the two have in common.
	Fields []string `json:"fields"`
}

// Relations compares the inputs of two activities, their outputs, and a's
// outputs with b's inputs. Where either set is unknown it says nothing.
func (p *Process) Relations(a, b *Activity) []Relation {
	reads := func(x *Activity) []string { return p.storedOrUnknown(x.Reads, p.schema.WithInputs(x.Reads)) }
	writes := func(x *Activity) []string { return p.storedOrUnknown(x.Writes, x.Writes) }
	relations := []Relation{}
	// compare tries three types from first on: nothing in common, something in common, and inner within outer.
	compare := func(first int, inner, outer []string, descriptions ...string) {
		if inner == nil || outer == nil {
			return
		}
		isOnlyInner := func(field string) bool { return !slices.Contains(outer, field) }
		common := slices.DeleteFunc(slices.Clone(inner), isOnlyInner)
		overlaps := len(common) > 0
		for i, holds := range []bool{!overlaps, overlaps, overlaps && len(common) == len(inner)} {
			if holds {
				description := fmt.Sprintf(descriptions[i], a.Title(), b.Title())
				relations = append(relations, Relation{first + i, description, common})
			}
		}
	}
	compare(1, reads(b), reads(a),
		"%s and %s read nothing in common.",
		"%s and %s read some of the same fields.",
		"%[2]s reads only what %[1]s reads.")
	compare(4, writes(a), writes(b),
		"%s and %s write nothing in common.",
		"%s and %s write some of the same fields.",
		"%s writes only what %s writes.")
	compare(7, reads(b), writes(a),
		"%[2]s reads nothing that %[1]s writes.",
		"%[2]s reads something that %[1]s writes.",
		"%[2]s reads only what %[1]s writes.")
	return relations
}

func (p *Process) storedOrUnknown(declared, fields []string) []string {
	if declared == nil {
		return nil
	}
	return append([]string{}, p.schema.Stored(withoutRepeats(fields))...)
}
