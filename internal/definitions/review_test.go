package definitions_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

const billing = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn">
<process id="p">
  <userTask id="enter"><extensionElements><c:formData><c:formField id="net" type="long"/></c:formData></extensionElements></userTask>
  <exclusiveGateway id="g" default="to_mail"/>
  <callActivity id="bill" calledElement="b" c:newInThisRelease="x"><extensionElements><c:in source="net" target="n"/></extensionElements></callActivity>
  <serviceTask id="mail" c:class="Mail"/>
  <sequenceFlow id="to_g" sourceRef="enter" targetRef="g"/>
  <sequenceFlow id="to_bill" sourceRef="g" targetRef="bill"><conditionExpression>${net > 0}</conditionExpression></sequenceFlow>
  <sequenceFlow id="to_mail" sourceRef="g" targetRef="mail"/>
</process></definitions>`

// asImportedBefore is such a process as an importer made it that took every set for complete, and knew of no effects.
const asImportedBefore = `{"key": "p", "imported": %t, "fields": [{"key": "net", "type": "integer"}],
	"activities": [{"key": "enter", "reads": ["net"], "writes": ["net"]}, {"key": %q, "reads": ["net"]}, {"key": "mail", "reads": []}],
	"gateways": [{"key": "g", "type": "exclusive"}],
	"flows": [{"from": "start", "to": "enter"}, {"from": "enter", "to": "g"},
		{"from": "g", "to": %[2]q, "when": "net > 0"}, {"from": "g", "to": "mail", "default": true}]}`

func TestEarlierImportsKeepOnlyWhatTheirFileOrOverlayProves(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		db, admin := storetest.Open(t, cfg), accounts.Actor{Name: "admin", Role: accounts.Admin}
		last := store.Import{Key: "p", File: []byte(billing), Overlay: `{"activities": {"mail": {"reads": [], "effect": "none"}}}`, Revision: 1}
		if err := db.Definitions.AddImports(t.Context(), store.ImportChange{Imports: []store.Import{last}}, nil); err != nil {
			t.Fatal(err)
		}
		for i, source := range []string{
			fmt.Sprintf(asImportedBefore, false, "bill"), fmt.Sprintf(asImportedBefore, true, "charge"), fmt.Sprintf(asImportedBefore, true, "bill"),
		} {
			row := store.Definition{Key: "p", Version: i + 1, Source: source, Warnings: "[]", CreatedAt: store.At(time.Now()), Unreviewed: true}
			if err := db.Definitions.Add(t.Context(), row, nil); err != nil {
				t.Fatal(err)
			}
		}

		s := app.New(db, app.Config{}).Definitions
		for range 2 {
			if err := s.ReviewImports(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		for version, want := range map[int]string{
			1: "1 [] [  ]",                      // written by hand
			2: "2 [enter charge g] [ unknown ]", // from a file that is gone
			3: "3 [bill] [ unknown ]",
			0: "4 [] [ unknown none]", // imported anew, since it has a guard
		} {
			d, err := s.Definition(t.Context(), admin, "p", version)
			var effects []string
			for _, a := range d.Activities {
				effects = append(effects, string(a.Effect))
			}
			if got := fmt.Sprint(d.Version, d.DoubtedReads, effects); err != nil || got != want {
				t.Errorf("version %d: got %s (%v), want %s", version, got, err, want)
			}
		}
	})
}
