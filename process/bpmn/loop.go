package bpmn

import "github.com/backstitch-bpm/backstitch/process"

// repeat turns p's loop marker into flows.
func (b *builder) repeat(p *part) {
	if marker := p.el.first("standardLoopCharacteristics"); marker != nil && p.el.isActivity() && !p.isDetached() {
		b.loop(p, marker)
	}
	if marker := p.instanceMarker(); marker != nil {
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
