package bpmn

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// draft is the part of a diagram that goes on one sheet.
type draft struct {
	name          string
	shapes, edges []depiction
}

// depiction is an element of the model, with the BPMNShape or BPMNEdge that draws it, if any does.
type depiction struct{ el, di *element }

// drafts returns one for a plane, and one for each part of it that a modeller would show apart.
func (f *File) drafts(p *plane) []*draft {
	var all []depiction
	for _, di := range p.el.children {
		if el := f.find(di.attr("bpmnElement")); el != nil {
			all = append(all, depiction{el, di})
		}
	}
	apart := f.shownApart(all)
	whole := &draft{name: p.el.parent.label()}
	if about := f.find(p.el.attr("bpmnElement")); about.isSubprocess() {
		whole.name = about.title()
		delete(apart, about)
	}
	drafts, byOwner := []*draft{whole}, map[*element]*draft{nil: whole}
	for _, item := range all {
		owner := f.container(item.el)
		for owner != nil && !apart[owner] {
			owner = owner.parent
		}
		if byOwner[owner] == nil {
			byOwner[owner] = &draft{name: owner.title()}
			drafts = append(drafts, byOwner[owner])
		}
		byOwner[owner].add(item)
	}
	return drafts
}

// container returns what an element is drawn in. A pool counts as part of its process.
func (f *File) container(el *element) *element {
	switch {
	case el.is("participant"):
		return f.find(el.attr("processRef"))
	case el.is("dataInputAssociation", "dataOutputAssociation"): // it ends at its parent
		return el.parent.parent
	default:
		return el.parent
	}
}

// shownApart returns the collapsed subprocesses of a plane, and the processes of its hidden pools.
// Bizagi keeps a process that the picture does not show in a nameless pool, on top of the others.
func (f *File) shownApart(all []depiction) map[*element]bool {
	apart := map[*element]bool{}
	var pools []depiction
	for _, item := range all {
		if item.el.isSubprocess() && item.di.isFalse("isExpanded") {
			apart[item.el] = true
		}
		if item.el.is("participant") && boxOf(item.di) != nil && len(pools) < maxProcesses {
			pools = append(pools, item)
		}
	}
	for _, pool := range pools {
		liesOn := func(other depiction) bool { return other != pool && overlap(boxOf(other.di), boxOf(pool.di)) }
		if own := f.container(pool.el); own != nil && pool.el.label() == "" && slices.ContainsFunc(pools, liesOn) {
			apart[own] = true
		}
	}
	return apart
}

// overlap reports whether two boxes have more in common than a border.
func overlap(a, b *process.Box) bool {
	const border = 30
	return min(a.X+a.Width, b.X+b.Width)-max(a.X, b.X) > border &&
		min(a.Y+a.Height, b.Y+b.Height)-max(a.Y, b.Y) > border
}

func (d *draft) add(item depiction) {
	box := cmp.Or(boxOf(item.di), &process.Box{})
	switch {
	case item.di.name == "BPMNEdge":
		d.edges = append(d.edges, item)
	case item.el.is("dataObject") && box.X == 0 && box.Y == 0: // only its references are meant to show
	case box.Width > 0 && box.Height > 0:
		d.shapes = append(d.shapes, item)
	}
}

// boxOf returns the bounds of a BPMNShape or a BPMNLabel, or nil.
func boxOf(di *element) *process.Box {
	bounds := di.first("Bounds")
	if bounds == nil {
		return nil
	}
	return &process.Box{
		X: pixels(bounds, "x"), Y: pixels(bounds, "y"),
		Width: max(pixels(bounds, "width"), 0), Height: max(pixels(bounds, "height"), 0),
	}
}
