package bpmn

import (
	"encoding/xml"
	"slices"
	"strings"
)

// This file lists what the importer understands inside a flow node. Whatever is not here makes reads and writes
// unknown. So add a name only if it uses no variable but those of its expressions, or if a reader deals with it.

type wordSet map[string]bool

func wordsOf(text string) wordSet {
	words := wordSet{}
	for word := range strings.FieldsSeq(text) {
		words[word] = true
	}
	return words
}

var (
	standardElements = wordsOf(`extensionElements documentation incoming outgoing auditing monitoring categoryValueRef
		ioSpecification dataInput dataOutput inputSet outputSet dataInputRefs dataOutputRefs inputSetRefs outputSetRefs
		optionalInputRefs optionalOutputRefs dataState property
		dataInputAssociation dataOutputAssociation sourceRef targetRef assignment from to transformation
		performer humanPerformer potentialOwner resourceRef resourceAssignmentExpression formalExpression
		standardLoopCharacteristics loopCondition multiInstanceLoopCharacteristics loopCardinality completionCondition
		loopDataInputRef loopDataOutputRef inputDataItem outputDataItem
		eventDefinitionRef timerEventDefinition timeDate timeDuration timeCycle conditionalEventDefinition condition
		messageEventDefinition signalEventDefinition errorEventDefinition escalationEventDefinition
		linkEventDefinition source target compensateEventDefinition cancelEventDefinition terminateEventDefinition
		message signal error escalation`)

	standardAttributes = wordsOf(`id name default textFormat language evaluatesToTypeRef
		isExecutable isClosed processType definitionalCollaborationRef
		startQuantity completionQuantity isForCompensation triggeredByEvent ordering cancelRemainingInstances method
		calledElement implementation operationRef instantiate scriptFormat
		gatewayDirection eventGatewayType sourceRef targetRef isImmediate
		attachedToRef cancelActivity isInterrupting parallelMultiple activityRef waitForCompletion
		messageRef signalRef errorRef escalationRef errorCode escalationCode itemRef structureRef
		itemSubjectRef isCollection isSequential behavior testBefore loopMaximum`)

	// engineAttributes are those that each family of engine puts on standard elements.
	engineAttributes = map[string]wordSet{
		juelEngine: wordsOf(`async asyncBefore asyncAfter asyncLeave exclusive jobPriority taskPriority
			historyTimeToLive versionTag isStartableInTasklist candidateStarterGroups candidateStarterUsers
			modelerTemplate modelerTemplateVersion diagramRelationId
			assignee owner candidateGroups candidateUsers dueDate followUpDate priority category formFieldValidation
			expression resultVariable resultVariableName initiator idVariableName collection elementVariable
			decisionRef decisionRefBinding decisionRefVersion decisionRefVersionTag decisionRefTenantId mapDecisionResult
			calledElementBinding calledElementVersion calledElementVersionTag calledElementTenantId calledElementType
			caseRef caseBinding caseVersion caseTenantId inheritVariables inheritBusinessKey businessKey
			fallbackToDefaultTenant sameDeployment processInstanceName
			variableName variableEvents errorMessage errorCodeVariable errorMessageVariable escalationCodeVariable`),
		zeebe: wordsOf(`modelerTemplate modelerTemplateVersion modelerTemplateIcon`),
		jbpm:  wordsOf(`packageName version adHoc dtype dg priority independent waitForCompletion erefname esccode msgref`),
	}

	// engineElements are the elements of each family, with their attributes.
	engineElements = map[string]map[string]wordSet{
		juelEngine: {
			"executionListener": wordsOf("event expression"), "taskListener": wordsOf("id event expression"),
			"in":  wordsOf("source sourceExpression target variables businessKey local"),
			"out": wordsOf("source sourceExpression target variables local"),

			"inputOutput": nil, "inputParameter": wordsOf("name"), "outputParameter": wordsOf("name"),
			"list": nil, "map": nil, "entry": wordsOf("key"), "value": wordsOf("id name"),

			"formData":     wordsOf("businessKey"),
			"formField":    wordsOf("id label type datePattern defaultValue"),
			"formProperty": wordsOf("id name type datePattern required readable writable variable default value"),
			"validation":   nil, "constraint": wordsOf("name config"),

			"properties": nil, "property": wordsOf("id name value"), "failedJobRetryTimeCycle": nil,
		},
		zeebe: {
			"ioMapping": nil, "input": wordsOf("source target"), "output": wordsOf("source target"),
			"executionListeners": nil, "executionListener": wordsOf("eventType type retries"),

			"taskDefinition": wordsOf("type retries"), "taskHeaders": nil, "header": wordsOf("key value"),
			"script":         wordsOf("expression resultVariable"),
			"calledDecision": wordsOf("decisionId resultVariable bindingType versionTag"),
			"calledElement":  wordsOf("processId bindingType versionTag propagateAllChildVariables propagateAllParentVariables"),

			"userTask": nil, "userTaskForm": wordsOf("id"),
			"formDefinition":       wordsOf("formKey formId externalReference bindingType versionTag"),
			"assignmentDefinition": wordsOf("assignee candidateGroups candidateUsers"),
			"taskSchedule":         wordsOf("dueDate followUpDate"), "priorityDefinition": wordsOf("priority"),

			"loopCharacteristics": wordsOf("inputCollection inputElement outputCollection outputElement"),
			"subscription":        wordsOf("correlationKey"),

			"properties": nil, "property": wordsOf("name value"), "versionTag": wordsOf("value"),
		},
		jbpm: {"metaData": wordsOf("name"), "metaValue": nil, "import": wordsOf("name")},
	}

	// noteSpaces are parts of the namespaces in which tools keep only looks, layout and notes for people.
	noteSpaces = strings.Fields(`www.w3.org/2001/xmlschema-instance www.w3.org/xml/1998 www.omg.org/xmi
		omg.org/spec/bpmn/non-normative bpmn.io/schema/bpmn/biocolor bpsim.org
		camunda.org/schema/modeler flowable.org/modeler activiti.com/modeler
		signavio.com bpmn.sourceforge.net visual-paradigm.com itp-commerce.com gbtec.de aeneis.de ibo.de caseagile.com
		w4.eu/spec/bpmn/20110930/graph`)

	// noteNames are the like for tools that also run processes, by a part of their namespace.
	noteNames = map[string]wordSet{
		"bizagi.com":    wordsOf("BizagiExtensions"),
		"boc-group.com": wordsOf("instance connector modelattributes"),
		"omninet.de":    wordsOf("alias displayName namespace schemaObjectDescription startPermission ignoreDataInput ignoreDataOutput"),
		"trisotech.com": wordsOf(`readOnly hidden defaultName collectEnds linkedTermsId copyOfLink graphRelations
			dataInputId dataOutputId allowProvidedAuth allowUrlOverride`),
	}
)

// isNote reports whether an element or an attribute has no bearing on how a process runs.
func isNote(space, name string) bool {
	space = strings.ToLower(space)
	for part, names := range noteNames {
		if names[name] && strings.Contains(space, part) {
			return true
		}
	}
	return space == "xmlns" || (space == "" && name == "xmlns") ||
		slices.ContainsFunc(noteSpaces, func(part string) bool { return strings.Contains(space, part) })
}

func (e *element) isNote() bool { return !e.standard && isNote(e.space, e.name) }

func (e *element) isKnown() bool {
	if e.standard {
		return standardElements[e.name]
	}
	_, isListed := engineElements[engineOf(e.space)][e.name]
	return isListed
}

func (e *element) knows(name xml.Name) bool {
	switch {
	case !e.owns(name):
		return e.standard && engineAttributes[engineOf(name.Space)][name.Local]
	case e.standard:
		return standardAttributes[name.Local]
	default:
		return engineElements[engineOf(e.space)][e.name][name.Local]
	}
}
