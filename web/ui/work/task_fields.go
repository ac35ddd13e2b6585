package work

import (
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (t task) editor() document.Editor {
	e := t.Editor(t.Reads(), t.Run.Inputs).Refill(t.ValuesInOwnRow(t.Run.EarlierAnswers))
	e.CSV = func(table string) string { return t.Address() + "/tables/" + table + "?of=form" }
	if t.earlier != nil {
		e.Earlier, e.EarlierProvisional = t.ValuesInOwnRow(t.earlier.Outputs), t.KeysInOwnRow(t.earlier.ProvisionalOutputs)
		e.EarlierSuspects, e.ReuseAction = t.KeysInOwnRow(t.Run.RedoSuspects), t.Address()+"/draft"
	}
	return e
}

// confirmEditor starts blank, so that nobody confirms a guess by leaving it as it is.
func (t task) confirmEditor() document.Editor {
	e := t.BlankEditor()
	e.Formulas.At = t.Address() + "/confirm/worked-out"
	return e
}

// read returns the fields that the task reads.
func (t task) read() []versioning.Field { return t.InOwnRow(t.Covered(t.Activity.Reads)) }

// readOnly returns those of them that its form has no control for.
func (t task) readOnly() []versioning.Field {
	edited := document.FieldKeys(t.editor().Fields)
	return kit.Where(t.read(), func(fd versioning.Field) bool { return !slices.Contains(edited, fd.Key) })
}

// suspectable returns what a report may name: the fields that the task reads, with a table's columns in its place.
func (t task) suspectable() (fields []versioning.Field) {
	for _, fd := range t.read() {
		if fd.Type != versioning.Table {
			fields = append(fields, fd)
		}
		for _, column := range fd.Columns {
			fields = append(fields, t.Field(versioning.ColumnKey(fd.Key, column.Key)))
		}
	}
	return fields
}

func (t task) inputs() versioning.Values { return t.ValuesInOwnRow(t.Run.Inputs) }

func (t task) inputSections(fields []versioning.Field) templ.Component {
	return document.ValueSections(fields, t.inputs(), t.KeysInOwnRow(t.Run.ProvisionalInputs), document.DownloadedAt(t.Address(), ""))
}

func (t task) inputList() templ.Component {
	return document.ValueList(t.read(), t.inputs(), t.KeysInOwnRow(t.Run.ProvisionalInputs), document.DownloadedAt(t.Address(), ""))
}

// submitted returns the fields that the task has given values, and of a table the columns that it writes.
func (t task) submitted() []versioning.Field {
	fields := t.FieldsIn(t.Run.Outputs)
	for i, fd := range fields {
		if fd.Type == versioning.Table {
			fields[i] = document.Narrow(fd, func(column string) bool { return slices.Contains(t.Writes(), column) })
		}
	}
	return t.InOwnRow(fields)
}

func (t task) outputList() templ.Component {
	return document.ValueList(t.submitted(), t.ValuesInOwnRow(t.Run.Outputs), t.KeysInOwnRow(t.Run.ProvisionalOutputs),
		document.DownloadedAt(t.Address(), "?of=outputs"))
}

// downloadTable answers with one of the tables on a task's page: one that it read, that it wrote, or that is in its draft.
func (h *handler) downloadTable(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	switch c.QueryParam("of") {
	case "outputs":
		return document.SendCSV(c, t.submitted(), t.Run.Outputs)
	case "form":
		saved, err := h.loadForm(c, t)
		if err != nil {
			return err
		}
		return t.editor().SendCSV(c, saved.Form)
	default:
		return document.SendCSV(c, t.read(), t.Run.Inputs)
	}
}
