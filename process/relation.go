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
	// Each three types are: nothing in common, something in common, and one set within the other.
	for i, pair := range []struct {
		inner, outer []string
		words        [3]string
	}{
		{reads(b), reads(a), [3]string{"%s and %s read nothing in common.", "%s and %s read some of the same fields.", "%[2]s reads only what %[1]s reads."}},
		{writes(a), writes(b), [3]string{"%s and %s write nothing in common.", "%s and %s write some of the same fields.", "%s writes only what %s writes."}},
		{reads(b), writes(a), [3]string{"%[2]s reads nothing that %[1]s writes.", "%[2]s reads something that %[1]s writes.", "%[2]s reads only what %[1]s writes."}},
	} {
		if pair.inner == nil || pair.outer == nil {
			continue
		}
		common := slices.DeleteFunc(slices.Clone(pair.inner), func(field string) bool { return !slices.Contains(pair.outer, field) })
		for j, holds := range []bool{len(common) == 0, len(common) > 0, len(common) > 0 && len(common) == len(pair.inner)} {
			if holds {
				relations = append(relations, Relation{3*i + j + 1, fmt.Sprintf(pair.words[j], a.Title(), b.Title()), common})
			}
		}
	}
	return relations
}

func (p *Process) storedOrUnknown(declared, fields []string) []string {
	if declared == nil {
		return nil
	}
	return append([]string{}, p.schema.Stored(withoutRepeats(fields))...)
}
