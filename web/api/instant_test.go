package api_test

import (
	"fmt"
	"testing"
)

const appointment = `{key: appointment, fields: [{key: at, label: Start, type: datetime}], activities: [{key: book}]}`

func TestInstantsAsEnginesWriteThem(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(appointment)
		for text, want := range map[string]string{
			"2027-03-01T09:30:00.000+0100":         "2027-03-01T09:30:00.000+01:00",
			"2027-03-01T09:30+01:00[Europe/Paris]": "2027-03-01T09:30:00+01:00",
			"2027-03-01T09:30:00@Europe/Paris":     "2027-03-01T09:30:00+01:00",
			"2027-03-01t08:30z":                    "2027-03-01T08:30:00Z",
		} {
			e.key = text
			event := e.event("activity.committed", about("book")+fmt.Sprintf(`, "outputs": {"at": %q}`, text))
			event["time"] = text
			e.deliver(event).has(t, "deviations", "null")
			e.ok("GET "+e.path+"/executions/1", nil).has(t, "outputs.at", want, "ended_at", "2027-03-01T08:30:00Z")
			admin.ok("POST /cases", object{"definition": "appointment", "fields": object{"at": text}}).has(t, "fields.at", want)
		}
	})
}

func TestAnInstantInDoubtIsNotGuessed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(appointment)
		for text, why := range map[string]string{
			"2027-10-31T02:30@Europe/Paris":        "Europe/Paris has twice",
			"2027-03-28T02:30@Europe/Paris":        "the clocks of Europe/Paris skip",
			"2027-07-01T09:30+01:00[Europe/Paris]": "the offset +01:00, which Europe/Paris does not have",
			"2027-03-01T09:30@Europe/Atlantis":     "unknown time zone",
		} {
			admin.refused("422 invalid_value", "POST /cases", object{"definition": "appointment", "fields": object{"at": text}}).says(t, why)

			e.key = text
			event := e.event("activity.committed", about("book")+fmt.Sprintf(`, "outputs": {"at": %q}`, text))
			event["time"] = text
			e.refused("422 invalid_request", "POST /events", event).says(t, why)
			delete(event, "time")
			e.deliver(event)
			e.look("fields.at", digestOf(fmt.Sprintf("%q", text)))
		}
	})
}
