package bpmn

import (
	"cmp"

	"github.com/backstitch-bpm/backstitch/process"
)

// repeat turns p's loop marker into flows.
func (b *builder) repeat(p *part) {
	if marker := p.el.first("standardLoopCharacteristics"); marker != nil && p.el.isActivity() && !p.isDetached() {
		b.loop(p, marker)
	}
	if marker := p.el.first("multiInstanceLoopCharacteristics"); marker != nil && p.el.isActivity() {
		b.multiply(p, marker)
	}
}

func (b *builder) loop(p *part, marker *element) {
	again := b.helper(p.node, "loop", "Repeat "+p.el.title()+"?", process.Exclusive)
	b.link(p.exit, again, "")
	b.link(again, p.entry, "Again").test = b.conditionIn(marker.first("loopCondition"))
	p.exit = again
	if marker.isTrue("testBefore") {
		p.entry = again
	}
	if marker.attr("loopMaximum") != "" {
		b.warn("simplified", marker,
			"the loop of %q has a maximum; when this server drives, it is not enforced", p.el.title())
	}
}

// multiply marks the activities of a multi-instance body. They share a sphere,
// since an engine cannot be asked to run some instances again and not others.
func (b *builder) multiply(p *part, marker *element) {
	b.standIn(p.el, "is a multi-instance activity", "it runs once for all the instances")
	for _, a := range p.activities() {
		a.MultiInstance = true
		a.Spheres = distinct(append(a.Spheres, p.key))
	}
	collection := b.collectionOf(marker)
	if collection == nil || !b.executable || p.isDetached() {
		return
	}
	each := b.helper(p.node, "each", "Anything for "+p.el.title()+"?", process.Exclusive)
	done := b.helper(p.node, "done", "After "+p.el.title(), process.Exclusive)
	b.link(each, p.entry, "").test = collection
	b.link(each, done, "None")
	b.link(p.exit, done, "")
	p.entry = each
	p.exit = done
}

// collectionOf returns the test that a multi-instance marker's collection has items, or nil if it names none.
func (b *builder) collectionOf(marker *element) *expression {
	ref := marker.first("loopDataInputRef").text()
	if b.find(ref) != nil {
		ref = b.variable(b.find(ref), nil)
	}
	zeebeLoop := marker.first("extensionElements", "loopCharacteristics")
	text := cmp.Or(marker.extension("collection"), zeebeLoop.attr("inputCollection"), ref)
	if text == "" {
		return nil
	}
	x := newExpression(text, "")
	x.isCollection = true
	x.marked = true
	x.el = marker
	return x
}
