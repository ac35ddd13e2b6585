package process

import (
	"strings"
	"testing"
)

func TestFaultyDialectsAndLimitsAreRefused(t *testing.T) {
	for flows, want := range map[string]string{
		`{from: g, to: a, when: x > 1, dialect: xpath}, {from: g, to: end}`: `unknown dialect "xpath"`,
		`{from: g, to: a, dialect: feel}, {from: g, to: end}`:               `has no "when"`,
		`{from: g, to: a, when: x > 1, dialect: JUEL}, {from: g, to: end}`:  `must be one ${…}`,
		`{from: g, to: a, when: y > 1, dialect: feel}, {from: g, to: end}`:  `"y", which is not a field`,
		`{from: g, to: a, at_most: -1}, {from: g, to: end}`:                 `1 or more`,
		`{from: g, to: a, at_most: 2, when: x > 1}, {from: g, to: end}`:     `has no guards`,
		`{from: g, to: a, at_most: 2}, {from: g, to: end, at_most: 2}`:      `one other flow`,
		`{from: g, to: a, at_most: 2}`:                                      `one other flow`,
		`{from: g, to: a, at_most: 2, condition: late}, {from: g, to: end}`: `a person judges`,
		`{from: g, to: a}, {from: g, to: end, at_most: 2}`:                  `must lead round`,
		`{from: g, to: end}, {from: a, to: a, at_most: 2}`:                  `exclusive gateway`,
	} {
		def, err := Parse([]byte(`{key: k, fields: [{key: x, type: integer}], activities: [{key: a}],
			gateways: [{key: g, type: exclusive}], flows: [{from: start, to: a}, {from: a, to: g}, ` + flows + `]}`))
		if err == nil {
			_, err = Compile(def)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", flows, err, want)
		}
	}
}
