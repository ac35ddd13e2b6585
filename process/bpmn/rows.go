package bpmn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// rows is the table that a multi-instance activity or subprocess goes through.
type rows struct {
	table *versioning.Field
	// element is the variable by which an instance knows its row, or "".
	element string
	// feed is the association that hands over the collection, if there is one.
	feed *element
}

// findRows returns nil unless each instance of p is the work on one row of a table, and on no other row.
func (b *builder) findRows(p *part) *rows {
	marker := p.instanceMarker()
	if marker == nil || p.scope.owner.runsManyTimes() || (p.inner != nil && !p.inner.isSameForAll()) ||
		marker.first("completionCondition").text() != "" || b.isCounted(p, marker) {
		return nil
	}
	item := marker.first("inputDataItem")
	r := &rows{
		table: b.overlay.table(b.collectionName(p, marker)), feed: b.collectionFeed(p, marker),
		element: cmp.Or(marker.extension("elementVariable"), zeebeLoop(marker).attr("inputElement"), item.label(), item.id()),
	}
	if r.table == nil {
		return nil
	}
	isUntold := func(a *process.Activity) bool { return b.overlay.Activities[a.Key].Reads == nil }
	if b.namesTable(p, r) && slices.ContainsFunc(p.activities(), isUntold) {
		return nil
	}
	return r
}

// isCounted reports whether a number says how many instances there are, and the overlay names no table in its place.
func (b *builder) isCounted(p *part, marker *element) bool {
	return marker.first("loopCardinality").text() != "" && b.overlay.Activities[p.key].ForEach == ""
}

// isSameForAll reports whether every instance of s runs the same activities, once each.
// If not, a cell may decide what is done for its row, though no activity reads it.
func (s *scope) isSameForAll() bool {
	return !slices.ContainsFunc(s.parts, func(p *part) bool {
		branches := len(p.leaving) > 1 || slices.ContainsFunc(p.leaving, func(s *sequence) bool {
			return s.el.first("conditionExpression").text() != ""
		})
		return (branches && !p.el.is("parallelGateway")) || p.inner != nil || p.isDetached() && !p.el.isTrue("isForCompensation") ||
			p.instanceMarker() != nil || p.el.first("standardLoopCharacteristics") != nil ||
			(p.el.is("boundaryEvent") && len(p.leaving) > 0)
	}) && !s.owner.el.is("adHocSubProcess")
}

// namesTable reports whether anything in p uses its table other than as the collection.
func (b *builder) namesTable(p *part, r *rows) (found bool) {
	p.el.walk(func(e *element) bool {
		if e.is("dataInputAssociation") && e != r.feed {
			found = found || slices.ContainsFunc(e.all("sourceRef"), func(ref *element) bool {
				return b.variable(b.find(ref.text()), p.el) == r.table.Key
			})
		}
		return true
	})
	return found || len(r.mentions(p.el, r.table.Key)) > 0
}

// columnsRead returns the columns that an activity names by the element. That is the whole row
// if it names none, or uses the element in any other way.
func (r *rows) columnsRead(activity *element) (columns []string) {
	whole := []string{r.table.Key}
	for _, rest := range r.mentions(activity, r.element) {
		before := len(columns)
		for _, column := range r.table.Columns { // a name may have spaces, so more than one may fit
			if after, fits := strings.CutPrefix(rest, "."+column.Key); fits && !goesOn.MatchString(after) {
				columns = append(columns, versioning.ColumnKey(r.table.Key, column.Key))
			}
		}
		if len(columns) == before {
			return whole
		}
	}
	if len(columns) == 0 {
		return whole
	}
	return columns
}

// goesOn matches the rest of a longer name, or of a call.
var goesOn = regexp.MustCompile(`^(?:[\pL\pN_]|\s*\()`)

// mentions returns the text that follows each use of a variable in an element, but for where its instances are declared.
func (r *rows) mentions(el *element, variable string) (rests []string) {
	if variable == "" {
		return nil
	}
	use := regexp.MustCompile(`(?:^|[^\pL\pN_])(` + regexp.QuoteMeta(variable) + `)(?:$|[^\pL\pN_])`)
	el.walk(func(e *element) bool {
		if e == r.feed || e.is("multiInstanceLoopCharacteristics", "ioSpecification", "incoming", "outgoing") {
			return false
		}
		for _, text := range e.code() {
			for at := use.FindStringSubmatchIndex(text); at != nil; at = use.FindStringSubmatchIndex(text) {
				text = text[at[3]:]
				rests = append(rests, text)
			}
		}
		return true
	})
	return rests
}

// code returns the texts of e that may name variables. In words for people, only a placeholder does.
func (e *element) code() (texts []string) {
	if e.is("documentation") {
		return placeholder.FindAllString(e.text(), -1)
	}
	for _, a := range e.attrs {
		if e.standard && (a.Name.Local == "name" || a.Name.Local == "id") {
			texts = append(texts, placeholder.FindAllString(a.Value, -1)...)
		} else {
			texts = append(texts, a.Value)
		}
	}
	return append(texts, e.text())
}

// inRow turns what is done with the table and its element into columns, which stand for the cells of one row.
func (r *rows) inRow(a *access, columnsRead ...string) {
	a.reads.names = slices.DeleteFunc(a.reads.names, func(name string) bool { return name == r.element || name == r.table.Key })
	a.reads.add(columnsRead...)
	for i, name := range a.writes.names {
		if name == r.element {
			a.writes.names[i] = r.table.Key
		}
	}
}
