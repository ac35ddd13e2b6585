package inbox

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/contrast"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// observe returns what an execution is compared by. Of a table that is only its own
// row, since another case's line 7 is nothing like this one's.
func observe(c *casefile.Case, e *casefile.Execution, failed bool) contrast.Execution {
	schema := c.Process.Schema()
	isOfOtherRow := func(key string) bool {
		p, isOfTable := schema.Path(key)
		return isOfTable && (!p.IsCell() || p.Row != e.Row() || p.IsRowKey())
	}
	names := slices.DeleteFunc(namesRead(c, e), isOfOtherRow)

	authors := map[string]string{}
	for _, key := range slices.DeleteFunc(schema.Stored(schema.WithInputs(names)), isOfOtherRow) {
		if author := cases.AuthorOfRead(c, e, key); author != "" {
			authors[schema.Column(key)] = author
		}
	}
	return contrast.Execution{
		Case: c.ID, Failed: failed, EndedAt: e.EndedAt, Version: c.Definitions.RecordOf(e).Version,
		Inputs: inputsByField(schema, e.Inputs, names), Authors: authors,
	}
}

// namesRead lists an execution's inputs, and also the fields in which it found no value. Some may repeat.
func namesRead(c *casefile.Case, e *casefile.Execution) []string {
	schema, node := c.Process.Schema(), c.Process.Node(e.Node())
	names := e.Inputs.Keys()
	if node == nil {
		return names
	}
	names = append(names, schema.Bind(node.Names, e.Row())...)
	if reported := e.ReportedReads(); reported != nil {
		behindFormulas := map[string]bool{} // these are among its reads, but not among its inputs
		for _, key := range reported {
			for _, input := range schema.Inputs(key) {
				behindFormulas[input] = true
			}
		}
		return append(names, slices.DeleteFunc(slices.Clone(reported), func(key string) bool { return behindFormulas[key] })...)
	}
	if node.ReadsAnything() {
		for _, f := range c.Process.Definition().Fields {
			names = append(names, f.Key)
		}
	}
	return names
}

// inputsByField has a cell under the key of its column, the parts of a json field as one object, and null for no value.
func inputsByField(schema *versioning.Schema, read versioning.Values, names []string) versioning.Values {
	inputs, plain := versioning.Values{}, versioning.Values{}
	for _, key := range names {
		if column := schema.Column(key); column != key {
			inputs[column] = read[key]
			continue
		}
		if v := read[key]; !v.IsNull() {
			plain[key] = v
		}
		if whole, _, isPart := schema.PartOf(key); isPart {
			key = whole
		}
		inputs[key] = versioning.Value{}
	}
	maps.Copy(inputs, schema.Nest(plain))
	return inputs
}
