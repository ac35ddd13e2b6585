package api_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (c client) importWith(file, overlay, boundary string, headers ...string) doc {
	c.t.Helper()
	part := "--" + boundary + "\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n"
	body := fmt.Sprintf(part+part+"--"+boundary+"--\r\n", "file", file, "overlay", overlay)
	return c.ok("POST /definitions/import", body, append(headers, "Content-Type", "multipart/form-data; boundary="+boundary)...)
}

func TestImportedInvoiceIsRecovered(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.importWith(example(t, "invoice.bpmn"), example(t, "invoice.overlay.yaml"), "b")
		path := "/cases/" + admin.ok("POST /cases", object{"definition": "supplier_invoice"}).at("id").String()
		admin.run(path, "enter", `{"amount": 900}`)
		admin.run(path, "code", `{"centre": "Sales"}`)
		admin.run(path, "sign", `{"signed": false}`)
		admin.run(path, "query", `{}`)
		admin.run(path, "sign", `{"signed": true}`)
		admin.ok("POST "+admin.start(path, "pay")+"/abort", object{"reason": "Over the order's value"})
		admin.ok("POST "+path+"/incidents/1/plans", object{"remedy": "rollback", "point": 1}).has(t, "keep.*.activity", `["code"]`)
		admin.ok("POST "+path+"/plans/1/approve", object{})
		admin.run(path, "enter", `{"amount": 90}`).has(t, "ready", `["sign"]`)
		admin.run(path, "sign", `{"signed": true}`)
		admin.run(path, "pay", `{}`).has(t, "status", "completed", "fields", `{"amount":90,"centre":"Sales","signed":true}`)
		admin.ok("GET /definitions/supplier_invoice/overlay", nil).has(t, "seen.sign", `{"executions":3,"writes":["signed"]}`)
	})
}

func TestImportKeepsVersionsAndOverlays(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		file, overlay := example(t, "invoice.bpmn"), example(t, "invoice.overlay.yaml")
		admin.as(accounts.Operator).refused("403 forbidden", "POST /definitions/import", file)
		admin.refused("422 invalid_definition", "POST /definitions/import", file[:600]).has(t, "errors.0.line", "10")
		for _, kind := range []string{"application/json", "text/xml", "application/x-www-form-urlencoded", "multipart/form-data", ""} {
			admin.ok("POST /definitions/import", file, "Content-Type", kind).has(t, "items.*.version", "[1]")
		}
		admin.importWith(file, overlay, "one", "Idempotency-Key", "k").has(t, "items.*.version", "[2]")
		changed := admin.ok("POST /definitions/import", strings.ReplaceAll(file, `"query"`, `"ask"`)).at("items.0")
		changed.has(t, "version", "3", "activities.4.effect", "irreversible", "warnings.0.code", "stale_overlay")
		admin.importWith(file, overlay, "two", "Idempotency-Key", "k").has(t, "items.*.version", "[2]")

		delete(changed.v.(object), "version")
		delete(changed.v.(object), "warnings")
		admin.ok("POST /definitions", changed.v).has(t, "version", "3")
		admin.ok("PUT /definitions/supplier_invoice/overlay", "{}").has(t, "version", "4", "activities.4.effect", "unknown")
		admin.refused("404 not_found", "GET /definitions/other/overlay", nil)
	})
}

func TestImportIsAllOrNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.refused("422 limit_exceeded", "POST /definitions/import",
			`<definitions><process id="a"><task/></process><process id="b">`+strings.Repeat("<task/>", 5001)+`</process></definitions>`)
		admin.ok("GET /definitions", nil).has(t, "items", "[]")
	})
}

func TestEngineDrivesWhatCannotRunHere(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions/import", fixture(t, "shipment.bpmn"))
		if detail := admin.refused("422 engine_only", "POST /cases", object{"definition": "shipment"}).at("detail"); !strings.Contains(detail.String(), "multi-instance") {
			t.Errorf("got %s", detail)
		}
		// Each step is a type of event, an activity and the engine's id for the execution.
		for subject, steps := range map[string]string{
			"plain":       "committed pick 1,committed book 2,committed bill 3",
			"instances":   "started pick 1,started pick 2,committed pick 2,committed pick 1,committed pick 3,committed book 4,committed bill 5",
			"interrupted": "committed pick 1,started book 2,committed phone 3",
			"failed":      "committed pick 1,started book 2,aborted book 2,committed phone 3",
			"reminded":    "committed pick 1,started book 2,committed remind 3,committed remind 4,committed book 2,committed bill 5",
			"on event":    "committed pick 1,committed note 2,committed book 3,committed bill 4",
		} {
			var path string
			for i, step := range strings.Split(steps, ",") {
				words := strings.Fields(step)
				data := object{"definition": "shipment", "activity": words[1], "execution": words[2]}
				if words[0] == "aborted" {
					data["will_retry"] = true
				}
				path = "/cases/" + admin.ok("POST /events", object{
					"specversion": "1.0", "source": subject, "id": fmt.Sprint(i), "subject": subject, "type": "backstitch.activity." + words[0], "data": data,
				}).at("case").String()
			}
			if deviations := admin.ok("GET "+path, nil).at("deviations"); len(deviations.list()) > 0 {
				t.Errorf("%s: %s", subject, deviations)
			}
			admin.replica().ok("POST "+path+"/incidents", object{"reason": "Doubt", "suspects": []string{"parcels"}})
			if want := map[string]string{"interrupted": `["book","phone"]`, "reminded": `["remind","remind","book","bill"]`}[subject]; want != "" {
				admin.ok("POST "+path+"/incidents/1/plans", object{"remedy": "rollback", "point": 2}).has(t, "redo.*.activity", want)
			}
		}
	})
}

func TestAnotherProcessInheritsNoOverlayUnasked(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		file := func(name string) string {
			return fmt.Sprintf(`<definitions><process id="Process_1"><task id="Task_1" name=%q/></process></definitions>`, name)
		}
		const irreversible = `activities: {Task_1: {effect: irreversible}}`
		admin.ok("POST /definitions/import", file("Pay"))
		admin.ok("POST /definitions/import", file("Refund")).has(t, "items.0.warnings.*.code", `["replaced_process"]`)

		admin.ok("PUT /definitions/Process_1/overlay", irreversible)
		admin.refused("409 already_exists", "POST /definitions/import", file("Greet"))
		admin.refused("422 invalid_request", "POST /definitions/import?stored_overlay=maybe", file("Greet"))
		admin.ok("POST /definitions/import?stored_overlay=keep", file("Repay")).
			has(t, "items.0.version", "4", "items.0.activities.0.effect", "irreversible")
		admin.ok("POST /definitions/import?stored_overlay=drop", file("Greet")).has(t, "items.0.activities.0.effect", "null")
		admin.ok("GET /definitions/Process_1/overlay", nil).has(t, "overlay", "{}", "revision", "5")

		admin.refused("409 changed", "PUT /definitions/Process_1/overlay?revision=4", irreversible)
		admin.ok("PUT /definitions/Process_1/overlay?revision=5", irreversible).has(t, "version", "6")
		admin.ok("POST /definitions", object{"key": "Process_1", "activities": []object{{"key": "a", "reads": []string{}, "writes": []string{}}}})
		admin.refused("409 changed", "PUT /definitions/Process_1/overlay", "{}")
	})
}

func TestEventsMakeNoTwoProcessesAlike(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		file := func(task string) string {
			return fmt.Sprintf(`<definitions><process id="Process_1"><task id=%q/>
				<intermediateCatchEvent id="Event_1"><timerEventDefinition/></intermediateCatchEvent>
				<intermediateCatchEvent id="Event_2"><timerEventDefinition/></intermediateCatchEvent></process></definitions>`, task)
		}
		admin.ok("POST /definitions/import", file("pay"))
		admin.ok("POST /definitions/import", file("greet")).
			has(t, "items.0.warnings.*.code", `["simplified","simplified","replaced_process"]`)
	})
}
