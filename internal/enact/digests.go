package enact

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Recorded returns those of some values that can be handed to an engine, which has the others itself. It
// leaves out a digest, a table that has one, and whatever is derived from one. The caller must not change them.
func (d Document) Recorded(values versioning.Values) versioning.Values {
	if !d.access.hasDigests {
		return values
	}
	withheld := slices.Concat(d.lostWith(values.Digests()), d.DerivedFromDigests())
	recorded := maps.Clone(values)
	maps.DeleteFunc(recorded, func(key string, _ versioning.Value) bool { return slices.Contains(withheld, d.schema.Column(key)) })
	return recorded
}

// DerivedFromDigests returns the fields and columns whose formulas lack a value, since that was not recorded.
func (d Document) DerivedFromDigests() []string {
	if !d.access.hasDigests {
		return nil
	}
	isStored := func(key string) bool { return !d.schema.IsDerived(key) }
	return slices.DeleteFunc(d.schema.WithDerived(d.schema.Columns(d.Stored().Digests())), isStored)
}

// lostWith returns the keys, with all the columns of its table in the place of any that is in one.
func (d Document) lostWith(digests []string) []string {
	for i, key := range digests {
		if p, isOfTable := d.schema.Path(key); isOfTable {
			digests[i] = p.Table.Key
		}
	}
	return d.schema.WithDerived(d.schema.Expand(digests))
}
