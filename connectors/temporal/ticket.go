package temporal

import (
	"encoding/json"

	"go.temporal.io/api/common/v1"
)

// ticketHeader is on each call that Backstitch has let run. Activities without it are left alone.
const ticketHeader = "backstitch-ticket"

// ticket ties a call, on its worker and in the history, to its execution. No codec covers it, so it holds no values.
type ticket struct {
	Definition string    `json:"definition"`
	Key        string    `json:"key"`
	Case       string    `json:"case"`
	Number     int       `json:"number"`
	EffectKey  string    `json:"effect_key"`
	About      eventData `json:"about"`
}

func (r *run) ticketFor(c *call, granted reply) ticket {
	return ticket{
		Definition: r.connector.Definition, Key: r.Key, Case: granted.Case, Number: granted.Execution, EffectKey: granted.EffectKey,
		About: eventData{Run: r.Name, Activity: c.activity, Execution: c.id},
	}
}

func (t ticket) asHeader() *common.Payload { return jsonValue(toJSON(t)).raw().Payload() }

func ticketIn(header map[string]*common.Payload) (t ticket, found bool) {
	err := json.Unmarshal(header[ticketHeader].GetData(), &t)
	return t, err == nil
}
