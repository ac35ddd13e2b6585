package bpmn

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/backstitch-bpm/backstitch/process"
)

// Sheets returns the pictures of the process with one of [File.Keys]: the file's diagrams that show it, then
// an unplaced sheet for the process or any subprocess with an activity that those leave out. So every
// task is on some sheet. Its error is [process.Findings].
func (f *File) Sheets(key string) ([]Sheet, error) {
	b, err := f.build(key, Overlay{})
	if err != nil {
		return nil, err
	}
	d := &drafter{builder: b, partOf: map[*element]*part{}, drawn: map[*element]bool{}}
	for _, p := range b.parts {
		d.partOf[p.el] = p
	}
	var drafts []*draft
	for _, p := range f.planes {
		drafts = append(drafts, f.drafts(p)...)
	}
	// The sheet with the process's own level comes first, wherever the file has it.
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(d.depth(a), d.depth(b)) })

	var sheets []Sheet
	for _, next := range drafts {
		if d.adds(next) {
			sheets = append(sheets, d.placedSheet(next))
		}
	}
	for _, s := range b.scopes {
		if slices.ContainsFunc(s.parts, func(p *part) bool { return p.el.isActivity() && !d.drawn[p.el] }) {
			sheets = append(sheets, d.unplacedSheet(s))
		}
	}
	return sheets, nil
}

// drafter makes the sheets of one process.
type drafter struct {
	*builder
	partOf map[*element]*part
	drawn  map[*element]bool // what the sheets so far show
}

// depth counts the subprocesses around the outermost of the process's nodes on a draft.
func (d *drafter) depth(of *draft) int {
	least := maxNesting
	for _, item := range of.shapes {
		if p := d.partOf[item.el]; p != nil {
			around := 0
			for owner := p.scope.owner; owner != nil; owner = owner.scope.owner {
				around++
			}
			least = min(least, around)
		}
	}
	return least
}

// adds reports whether a draft shows a node of the process that no sheet has yet.
func (d *drafter) adds(next *draft) bool {
	return slices.ContainsFunc(next.shapes, func(item depiction) bool {
		return d.partOf[item.el] != nil && !d.drawn[item.el]
	})
}

func (d *drafter) placedSheet(from *draft) Sheet {
	// Some tools leave out the edge of a flow that runs straight.
	has := map[*element]bool{}
	for _, item := range slices.Concat(from.shapes, from.edges) {
		has[item.el] = true
	}
	for _, s := range d.sequences {
		if source, target := d.ends(s.el); !has[s.el] && has[source] && has[target] {
			from.edges = append(from.edges, depiction{el: s.el})
		}
	}
	return d.sheet(from)
}

func (d *drafter) unplacedSheet(s *scope) Sheet {
	var from draft
	container := d.root
	if s.owner != nil {
		container = s.owner.el
		from.name = container.title()
	}
	for _, el := range container.children {
		switch {
		case el.isFlowNode():
			from.shapes = append(from.shapes, depiction{el: el})
		case el.is("sequenceFlow", "association"):
			from.edges = append(from.edges, depiction{el: el})
		}
	}
	sheet := d.sheet(&from)
	sheet.Unplaced = true
	return sheet
}

func (d *drafter) sheet(from *draft) Sheet {
	ids, within := map[*element]string{}, contentsOf(from)
	for i, item := range from.shapes {
		ids[item.el] = cmp.Or(ids[item.el], strconv.Itoa(i))
	}
	sheet := Sheet{Name: from.name}
	for i, item := range from.shapes {
		symbol := d.symbolOf(item, within)
		if symbol.Kind == "" {
			continue
		}
		d.drawn[item.el] = true
		shape := Shape{
			ID: strconv.Itoa(i), Name: d.nameOf(item.el), Symbol: symbol, Label: boxOf(item.di.first("BPMNLabel")),
			Host: ids[d.find(item.el.attr("attachedToRef"))], Box: *cmp.Or(boxOf(item.di), &process.Box{}),
		}
		if p := d.partOf[item.el]; p != nil {
			shape.Key = p.key
			shape.Hides = hiddenIn(p, symbol)
		}
		sheet.Shapes = append(sheet.Shapes, shape)
	}
	for _, item := range from.edges {
		source, target := d.ends(item.el)
		kind, known := edgeKindOf(item.el, source)
		if known {
			sheet.Edges = append(sheet.Edges, Edge{
				Kind: kind, From: ids[source], To: ids[target], Name: item.edgeName(),
				Points: waypoints(item.di), Label: boxOf(item.di.first("BPMNLabel")),
			})
		}
	}
	return sheet
}

// edgeName lets a condition stand in for a name, where the author drew nothing to go by.
func (item depiction) edgeName() string {
	if item.di != nil {
		return item.el.attr("name")
	}
	return cmp.Or(item.el.attr("name"), item.el.first("conditionExpression").text())
}

// hiddenIn returns all that p's shape stands for, if that is more than p.
func hiddenIn(p *part, drawnAs Symbol) []string {
	if drawnAs.Kind == Subprocess || (p.inner == nil && p.code == nil) {
		return nil
	}
	if p.inner == nil {
		return append(p.keysWithin(), p.key)
	}
	return p.keysWithin()
}

// keysWithin returns the keys of the activities, events included, that p is or holds.
func (p *part) keysWithin() (keys []string) {
	if p.activity != nil {
		keys = append(keys, p.key)
	}
	for _, n := range p.code {
		keys = append(keys, n.key)
	}
	if p.inner != nil {
		for _, inner := range p.inner.parts {
			keys = append(keys, inner.keysWithin()...)
		}
	}
	return keys
}

// ends returns what a flow or an association joins. Either may be nil.
func (d *drafter) ends(edge *element) (source, target *element) {
	source = d.find(cmp.Or(edge.attr("sourceRef"), edge.first("sourceRef").text()))
	target = d.find(cmp.Or(edge.attr("targetRef"), edge.first("targetRef").text()))
	switch {
	case edge.is("dataInputAssociation"):
		target = edge.parent
	case edge.is("dataOutputAssociation"):
		source = edge.parent
	}
	return source, target
}
