package bpmn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
)

var kinds = map[string]Kind{
	"exclusiveGateway": Exclusive, "parallelGateway": Parallel, "inclusiveGateway": Inclusive,
	"eventBasedGateway": EventBased, "complexGateway": Complex,

	"startEvent": Start, "endEvent": End, "boundaryEvent": Event,
	"intermediateCatchEvent": Event, "intermediateThrowEvent": Event, "implicitThrowEvent": Event,

	"dataObject": DataObject, "dataObjectReference": DataObject, "dataInput": DataObject, "dataOutput": DataObject,
	"dataStore": DataStore, "dataStoreReference": DataStore,

	"participant": Pool, "lane": Lane, "message": Message, "textAnnotation": Annotation, "group": Group,
}

// globalTasks has the icon of each task that a call activity can call.
var globalTasks = map[string]string{
	"globalTask": "", "globalUserTask": "user", "globalManualTask": "manual", "globalScriptTask": "script",
	"globalBusinessRuleTask": "businessRule",
}

// contents says what a sheet shows inside each process, subprocess and lane.
type contents struct {
	hasNodes map[*element]bool
	// lane is the box of one of its lanes.
	lane map[*element]*process.Box
}

func contentsOf(from *draft) contents {
	c := contents{map[*element]bool{}, map[*element]*process.Box{}}
	for _, item := range from.shapes {
		if item.el.isFlowNode() {
			c.hasNodes[item.el.parent] = true
		} else if item.el.is("lane") {
			c.lane[item.el.parent.parent] = boxOf(item.di)
		}
	}
	return c
}

// symbolOf returns a symbol with no kind for an element that has no shape in BPMN.
func (d *drafter) symbolOf(item depiction, within contents) Symbol {
	el := item.el
	if el.isActivity() {
		return d.activitySymbol(item, within.hasNodes[el])
	}
	s := Symbol{Kind: kinds[el.name]}
	switch {
	case s.Kind.IsEvent():
		s.Icon = d.triggerIcon(el)
		s.Throws = el.is("endEvent", "intermediateThrowEvent", "implicitThrowEvent")
		if el.isFalse("cancelActivity") || (el.isFalse("isInterrupting") && el.parent.isTrue("triggeredByEvent")) {
			s.Border = Dashed
		}
	case s.Kind == Pool, s.Kind == Lane:
		s = d.swimlaneSymbol(item, within)
	case s.Kind == DataObject:
		if el.is("dataInput", "dataOutput") {
			s.Icon = strings.ToLower(strings.TrimPrefix(el.name, "data"))
		}
		if el.isTrue("isCollection") || d.find(el.attr("dataObjectRef")).isTrue("isCollection") {
			s.Markers = []string{"parallel"}
		}
	}
	return s
}

func (d *drafter) swimlaneSymbol(item depiction, within contents) Symbol {
	const narrowestBand = 12
	el, box := item.el, boxOf(item.di)
	s := Symbol{Kind: kinds[el.name], Upright: !item.di.isTrue("isHorizontal") && box.Height > box.Width}
	if most := el.first("participantMultiplicity").attr("maximum"); most != "" && most != "1" {
		s.Markers = []string{"parallel"}
	}
	if s.Kind == Pool {
		el = d.container(el)
	}
	switch lane := within.lane[el]; {
	case lane != nil:
		indent := lane.X - box.X
		if s.Upright {
			indent = lane.Y - box.Y
		}
		s.Band = UsualBand
		if indent >= narrowestBand && indent < 2*UsualBand {
			s.Band = indent
		}
	case s.Kind == Lane || within.hasNodes[el]:
		s.Band = UsualBand
	}
	return s
}

// activitySymbol draws a subprocess around its contents if it is filled, which is to say that its sheet has them.
func (d *drafter) activitySymbol(item depiction, filled bool) Symbol {
	el := item.el
	s := Symbol{Kind: Activity}
	if taskType, typed := strings.CutSuffix(el.name, "Task"); typed {
		s.Icon = taskType
	}
	switch {
	case el.is("callActivity"):
		s.Border = Heavy
	case el.is("transaction"):
		s.Border = Double
	case el.isTrue("triggeredByEvent"):
		s.Border = Dotted
	}

	switch instances := el.first("multiInstanceLoopCharacteristics"); {
	case instances.isTrue("isSequential"):
		s.Markers = append(s.Markers, "sequential")
	case instances != nil:
		s.Markers = append(s.Markers, "parallel")
	case el.first("standardLoopCharacteristics") != nil:
		s.Markers = append(s.Markers, "loop")
	}
	if el.isTrue("isForCompensation") {
		s.Markers = append(s.Markers, "compensate")
	}

	global, callsTask := globalTasks[d.find(el.attr("calledElement")).localName()]
	switch {
	case el.isSubprocess() && filled, el.is("callActivity") && item.di.isTrue("isExpanded") && isRoomy(item.di):
		s.Kind = Subprocess
	case callsTask:
		s.Icon = global
	case el.isSubprocess(), el.is("callActivity"):
		s.Markers = append(s.Markers, "collapsed")
	}
	if el.is("adHocSubProcess") {
		s.Markers = append(s.Markers, "adHoc")
	}
	return s
}

// isRoomy reports whether a shape could hold a process. Some tools say that every call activity is expanded.
func isRoomy(di *element) bool {
	const narrowest = 200
	return boxOf(di).Width > narrowest
}

func (d *drafter) triggerIcon(event *element) string {
	var triggers []string
	for _, child := range event.children {
		if child.is("eventDefinitionRef") {
			child = cmp.Or(d.find(child.text()), child)
		}
		if trigger, found := strings.CutSuffix(child.name, "EventDefinition"); found {
			triggers = append(triggers, trigger)
		}
	}
	switch {
	case len(triggers) <= 1:
		return strings.Join(triggers, "")
	case event.isTrue("parallelMultiple"):
		return "parallelMultiple"
	default:
		return "multiple"
	}
}

// nameOf returns the text that goes with a shape.
func (d *drafter) nameOf(el *element) string {
	name := el.attr("name")
	switch el.name {
	case "textAnnotation":
		return el.first("text").text()
	case "group":
		return d.find(el.attr("categoryValueRef")).attr("value")
	case "participant":
		return cmp.Or(name, d.find(el.attr("processRef")).attr("name"))
	case "dataObjectReference", "dataStoreReference":
		name = cmp.Or(name, d.find(cmp.Or(el.attr("dataObjectRef"), el.attr("dataStoreRef"))).attr("name"))
	}
	if state := el.first("dataState").label(); state != "" && !strings.Contains(name, "["+state+"]") {
		name += "\n[" + state + "]"
	}
	return name
}

// edgeKindOf reports false for an element that is no line.
func edgeKindOf(el, source *element) (kind EdgeKind, known bool) {
	direction := strings.ToLower(el.attr("associationDirection"))
	switch {
	case el.is("sequenceFlow") && el.id() != "" && source.attr("default") == el.id():
		return DefaultFlow, true
	case el.is("sequenceFlow") && source.isActivity() && el.first("conditionExpression").text() != "":
		return ConditionalFlow, true
	case el.is("sequenceFlow"):
		return SequenceFlow, true
	case el.is("messageFlow"):
		return MessageFlow, true
	case el.is("dataInputAssociation", "dataOutputAssociation"), el.is("association") && direction == "one":
		return DirectedAssociation, true
	case el.is("association") && direction == "both":
		return MutualAssociation, true
	default:
		return Association, slices.Contains([]string{"association", "conversationLink"}, el.name)
	}
}
