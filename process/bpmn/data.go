package bpmn

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// access is what a file shows of the variables that a part uses.
type access struct{ reads, writes set }

// set is some names. It is a promise only if something in the file keeps the
// activity to them, and nothing lets it past that.
type set struct {
	names           []string
	bounded, leaked bool
}

func (s *set) add(names ...string) {
	for _, name := range names {
		name = toKey(name)
		if name != "" {
			s.names = append(s.names, name)
		}
	}
}

// result returns nil for a set with no names, and says whether there may be more than those.
func (s *set) result() (names []string, more bool) {
	if len(s.names) == 0 {
		return nil, false
	}
	return distinct(s.names), !s.bounded || s.leaked
}

// readData finds what p reads and writes. It is called for a subprocess before its contents.
func (b *builder) readData(p *part) {
	a := &p.access
	b.readAssociations(p.el, a)
	b.readExtensions(p.el, a)
	if b.attached[p.el] { // such a line does not say what the activity does with the data
		a.leak()
	}
	if marker := p.el.first("multiInstanceLoopCharacteristics"); marker != nil {
		if collection := b.collectionOf(marker); collection != nil {
			a.reads.add(collection.names()...)
		}
	}
	// What is mapped into a subprocess may reach its contents under other names.
	if owner := p.scope.owner; owner != nil {
		a.reads.add(owner.access.reads.names...)
		a.reads.bounded = a.reads.bounded && len(a.reads.names) > len(owner.access.reads.names)
		a.reads.leaked = a.reads.leaked || owner.access.reads.leaked
		a.writes.leaked = a.writes.leaked || owner.access.writes.leaked || len(owner.access.writes.names) > 0
	}
	if p.rows != nil {
		p.rows.inRow(p)
	} else if owner := p.scope.owner; owner != nil && owner.rows != nil {
		owner.rows.inRow(p)
	}
	a.reads.names = distinct(a.reads.names)
	for _, name := range a.reads.names {
		b.fields.declare(name, "")
	}
	for _, name := range a.writes.names {
		b.fields.declare(name, "").written = true
	}
	if p.activity != nil {
		p.activity.Reads, p.activity.ReadsMore = a.reads.result()
		p.activity.Writes, p.activity.WritesMore = a.writes.result()
	}
}

// readAssociations reads BPMN's own data flow. It binds an activity, except on
// the engines that ignore it and show every variable to every task.
func (b *builder) readAssociations(el *element, a *access) {
	binds := b.engine == "" || b.engine == jbpm
	for _, side := range []struct {
		set                    *set
		association, ref, item string
	}{
		{&a.reads, "dataInputAssociation", "sourceRef", "dataInput"},
		{&a.writes, "dataOutputAssociation", "targetRef", "dataOutput"},
	} {
		associations := el.all(side.association)
		for _, association := range associations {
			refs := []string{association.attr(side.ref)}
			for _, ref := range association.all(side.ref) {
				refs = append(refs, ref.text())
			}
			if association.first("transformation").text() != "" ||
				(b.engine != jbpm && association.first("assignment", "from").text() != "") {
				a.reads.leaked = true
			}
			for _, assignment := range association.all("assignment") {
				if target := assignment.first("to").text(); side.set == &a.writes && placeholder.MatchString(target) {
					x := newExpression(target, "")
					side.set.add(x.names()...)
					side.set.leaked = side.set.leaked || x.isOpaque()
				}
			}
			for _, ref := range slices.DeleteFunc(refs, func(ref string) bool { return ref == "" }) {
				name := b.variable(b.find(ref), el)
				if b.find(ref) == nil && b.engine != "" { // an engine lets a variable go undeclared
					name = ref
				}
				side.set.add(name)
				side.set.bounded = binds
				side.set.leaked = side.set.leaked || name == ""
			}
		}
		if len(associations) == 0 && b.engine != jbpm {
			for _, item := range el.first("ioSpecification").all(side.item) {
				side.set.add(item.label())
			}
		}
	}
}

// indexData finds what only the whole file shows about its data.
func (f *File) indexData(root *element) {
	f.aliases = map[*element]string{}
	f.attached = map[*element]bool{}
	root.walk(func(e *element) bool {
		data := f.find(cmp.Or(e.attr("dataObjectRef"), e.attr("dataStoreRef")))
		if data != nil && (data.label() == "" || data.label() == data.id()) { // some tools write the id for no name
			f.aliases[data] = cmp.Or(f.aliases[data], e.label())
		}
		if e.is("association") {
			from, to := f.find(e.attr("sourceRef")), f.find(e.attr("targetRef"))
			f.attached[from] = f.attached[from] || to.isData()
			f.attached[to] = f.attached[to] || from.isData()
		}
		return e.standard
	})
}

func (e *element) isData() bool {
	return e.is("dataObject", "dataObjectReference", "dataStore", "dataStoreReference",
		"property", "dataInput", "dataOutput")
}

// state is how a diagram shows the state of a data object, after its name.
var state = regexp.MustCompile(`\s*\[[^\]]*\]$`)

// variable declares the variable that a data element stands for, and returns
// its name. It returns "" for anything else, and for what is private to user.
func (b *builder) variable(el, user *element) string {
	if !el.isData() {
		return ""
	}
	if el.parent.is("ioSpecification") && el.parent.parent.isActivity() && (user == nil || el.parent.parent == user) {
		return ""
	}
	data := cmp.Or(b.find(cmp.Or(el.attr("dataObjectRef"), el.attr("dataStoreRef"))), el)
	name := toKey(cmp.Or(state.ReplaceAllString(cmp.Or(b.aliases[data], data.label()), ""), data.id()))
	if name == "" {
		return ""
	}
	item := b.find(data.attr("itemSubjectRef"))
	t := typeNamed(cmp.Or(item.attr("structureRef"), data.attr("itemSubjectRef")))
	if data.isTrue("isCollection") || item.isTrue("isCollection") {
		t = versioning.JSON
	}
	b.fields.declare(name, t)
	return name
}
