package casefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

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
	if fact, err = encode(e.Fact); err != nil || e.Payload.isEmpty() {
		return fact, "", err
	}
	payload, err = encode(e.Payload)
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

// asEncoded has json/v2 read what encoding/json wrote, without checking all of the text first.
var asEncoded = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// decode takes half the time of encoding/json, which would take most of a fold's.
func decode(text string, v any) error {
	if err := jsonv2.Unmarshal([]byte(text), v, asEncoded); err != nil {
		return errors.New(err.Error()) // it may wrap an EOF, which would pass for a lost connection
	}
	return nil
}

// Decode is the reverse of [Event.Encode]. The schema gives the values their types.
func Decode(schema *versioning.Schema, typ, fact, payload string) (e Event, err error) {
	if newFact[typ] == nil {
		return e, fmt.Errorf("unknown type of event %q", typ)
	}
	e.Fact = newFact[typ]()
	if err := decode(fact, e.Fact); err != nil || payload == "" {
		return e, err
	}
	var stored struct {
		Values storedValues `json:"values"`
		Before storedValues `json:"before"`
		After  storedValues `json:"after"`
		Note   string       `json:"note"`
		Signal string       `json:"signal"`
		Start  Input        `json:"start"`
	}
	stored.Values.schema, stored.Before.schema, stored.After.schema = schema, schema, schema
	err = decode(payload, &stored)
	e.Payload = Payload{stored.Values.values, stored.Before.values, stored.After.values, stored.Note, stored.Signal, stored.Start}
	return e, err
}

// DecodeIdentity reads the fact of a log's first event.
func DecodeIdentity(fact string) (identity Identity, err error) {
	err = decode(fact, &identity)
	return identity, err
}

// storedValues reads values as the types that a schema gives them.
type storedValues struct {
	schema *versioning.Schema
	values versioning.Values
}

// UnmarshalJSONFrom implements [jsonv2.UnmarshalerFrom].
func (s *storedValues) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if first, err := in.ReadToken(); err != nil || first.Kind() != '{' {
		return cmp.Or(err, errors.New("the values are not an object"))
	}
	for s.values = (versioning.Values{}); ; {
		name, err := in.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		field, _ := s.schema.Field(name.String())
		text, err := in.ReadValue()
		if err != nil {
			return err
		}
		if s.values[field.Key], err = versioning.Restore(field.Type, text); err != nil {
			return fmt.Errorf("the field %q %w", field.Key, err)
		}
	}
}
