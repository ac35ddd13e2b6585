package casefile

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// newFact returns an empty fact for each type of event that a log may hold.
var newFact = func() map[string]func() Fact {
	byType := map[string]func() Fact{}
	for _, blank := range []func() Fact{
		blank[caseStarted], blank[caseCompleted], blank[caseCancelled], blank[caseErased],
		blank[activityStarted], blank[activityCommitted], blank[activityAborted], blank[activityReleased], blank[activityEndedLate],
		blank[decisionMade], blank[stepsPassed],
		blank[incidentOpened],
		blank[planProposed], blank[planApplied], blank[planRejected],
		blank[compensationReported], blank[recoveryReady], blank[fieldsChanged], blank[activityAssigned],

		blank[activityConfirmed], blank[completionDeferred],
		blank[ruleTriggered], blank[ruleFired], blank[ruleObeyed], blank[rulesPostponed], blank[signalReceived],
		blank[notificationSent], blank[timerSet], blank[timerRang], blank[startRequested], blank[startSettled],

		blank[startValuesSet], blank[caseResumed], blank[hookHeld], blank[hooksCounted], blank[Deviation], blank[nodePassedOver],
		blank[readsReported], blank[activityReplayed], blank[activityOvertaken], blank[attemptSuperseded], blank[effectUndone],
		blank[activityInterrupted],
	} {
		byType[blank().Type()] = blank
	}
	return byType
}()

func blank[T any, P interface {
	*T
	Fact
}]() Fact {
	return P(new(T))
}

// Encode returns the event's fact and payload as they are stored. An empty payload is "".
func (e Event) Encode() (fact, payload string, err error) {
	if fact, err = encode(e.Fact); err != nil {
		return "", "", err
	}
	if payload, err = encode(e.Payload); payload == "{}" {
		payload = ""
	}
	return fact, payload, err
}

// encode leaves <, > and & alone, so that a JSON value is read back byte for byte.
func encode(v any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// Decode is the reverse of [Event.Encode]. The schema gives the values their types.
func Decode(schema *versioning.Schema, typ, fact, payload string) (e Event, err error) {
	if newFact[typ] == nil {
		return e, fmt.Errorf("unknown type of event %q", typ)
	}
	e.Fact = newFact[typ]()
	if err := json.Unmarshal([]byte(fact), e.Fact); err != nil || payload == "" {
		return e, err
	}
	var raw struct {
		Values, Before, After, Start Input
		Note, Signal                 string
	}
	if err := json.Unmarshal([]byte(payload), &raw); err != nil {
		return e, err
	}
	decode := func(input Input) (values versioning.Values) {
		if len(input) > 0 {
			values = make(versioning.Values, len(input))
		}
		for key, text := range input {
			field, _ := schema.Field(key)
			v, bad := versioning.Restore(field.Type, text)
			if bad != nil {
				err = fmt.Errorf("the field %q %w", key, bad)
			}
			values[key] = v
		}
		return values
	}
	e.Payload = Payload{Values: decode(raw.Values), Before: decode(raw.Before), After: decode(raw.After), Note: raw.Note, Signal: raw.Signal, Start: raw.Start}
	return e, err
}
