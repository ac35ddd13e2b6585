package caseview

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Editor has a control for all that the execution writes, and starts with some of its inputs. That of one row has no grid.
func (e Execution) Editor(read []string, given versioning.Values) document.Editor {
	editor := e.EditorFor(e.Writes(), read)
	editor.Fields = kit.Where(e.InOwnRow(editor.Fields), func(fd versioning.Field) bool {
		return !slices.Contains(editor.Locked, e.Schema().Column(fd.Key))
	})
	editor.Given, editor.Provisional = e.ValuesInOwnRow(given), e.KeysInOwnRow(e.Run.ProvisionalInputs)
	editor.WritesAll = e.Activity.Writes != nil
	editor.Formulas.Read, editor.Formulas.Totals = e.KeysInOwnRow(read), e.InOwnRow(editor.Formulas.Totals)
	editor.Formulas.Always = e.Activity.Writes
	return editor
}

// BlankEditor is [Execution.Editor] with every control empty. A grid has rows only if the execution cannot add its own.
func (e Execution) BlankEditor() document.Editor {
	schema, written := e.Schema(), e.Writes()
	given := maps.Clone(schema.Flatten(e.Run.Inputs))
	maps.DeleteFunc(given, func(key string, _ versioning.Value) bool {
		p, isOfTable := schema.Path(key)
		return schema.Covers(written, key) || (isOfTable && slices.Contains(written, p.Table.RowsKey()))
	})
	read := kit.Where(e.Reads(), func(key string) bool { return !slices.Contains(written, key) })
	return e.Editor(read, schema.Nest(given))
}
