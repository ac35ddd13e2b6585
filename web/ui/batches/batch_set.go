package batches

import (
	"fmt"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// formulaRow is the controls that work out one field in each case, by its number from 1.
type formulaRow int

var (
	formulaRows   = []formulaRow{1, 2}
	formulaLabels = []struct{ field, expression string }{{"Field to work out", "New value"}, {"Another field", "Its new value"}}
)

func (n formulaRow) field() string      { return fmt.Sprintf("formula.%d.field", n) }
func (n formulaRow) expression() string { return fmt.Sprintf("formula.%d.expression", n) }

func hasFormulas(f kit.Form) bool {
	set, err := formulasIn(f)
	return len(set) > 0 || err != nil
}

func formulasIn(f kit.Form) (map[string]string, error) {
	set := map[string]string{}
	for _, n := range formulaRows {
		switch key, source := f.Get(n.field()), strings.TrimSpace(f.Get(n.expression())); {
		case key == "" && source == "":
		case key == "" || set[key] != "":
			return nil, problem.InField(problem.InvalidRequest, n.field(), "Choose a field for each expression, and each field once.")
		case source == "":
			return nil, problem.InField(problem.InvalidRequest, n.expression(), "Say how the new value is worked out.")
		default:
			set[key] = source
		}
	}
	return set, nil
}

// blameFormulas points a refusal at the controls of the expressions that it is about.
func blameFormulas(f kit.Form, err error) error {
	return kit.RenameCauses(err, func(name string) string {
		for _, n := range formulaRows {
			if key := f.Get(n.field()); key != "" && (name == "set" || name == "set."+key) {
				return n.expression()
			}
		}
		return name
	})
}

// formulaOptions names each field's key, since an expression does.
func (d batchDraft) formulaOptions() []kit.Option {
	options := []kit.Option{{Label: "None"}}
	for _, f := range d.values.Fields {
		if label := f.Title(); d.tableOf(f.Key) == nil {
			if label != f.Key {
				label += " (" + f.Key + ")"
			}
			options = append(options, kit.Option{Value: f.Key, Label: label})
		}
	}
	return options
}
