package api_test

import (
	"os"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestAWorkerCannotGiveOthersAnswersAtTheStart(t *testing.T) {
	order, err := os.ReadFile("../../examples/order.yaml")
	if err != nil {
		t.Fatal(err)
	}
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", string(order))
		with := func(fields object) object { return object{"definition": "order", "fields": fields} }
		sales, packer := admin.as(accounts.Worker, "sales"), admin.as(accounts.Worker, "warehouse")

		refusal := sales.refused("422 not_writable", "POST /cases", with(object{"items": "pens", "packages": 1}))
		if got := refusal.at("errors.0.field").String(); got != "packages" {
			t.Errorf("the refusal blames %q: %v", got, refusal)
		}
		packer.refused("422 not_writable", "POST /cases", with(object{"packages": 1}))
		packer.refused("422 not_writable", "POST /cases", with(object{"items": "pens"}))
		if stored := admin.every("/cases?limit=9"); len(stored) > 0 {
			t.Errorf("a refused case was stored: %v", stored)
		}
		packer.ok("POST /cases", with(object{"packages": nil}))
		admin.as(accounts.Operator).ok("POST /cases", with(object{"packages": 1}))

		path := "/cases/" + sales.ok("POST /cases", with(object{"items": "pens"})).at("id").String()
		task := sales.ok("GET "+sales.start(path, "receive_order"), nil)
		if got := task.at("inputs").String() + task.at("start_values").String(); got != `{"items":"pens"}["items"]` {
			t.Errorf("the first task has %s", got)
		}
	})
}

func TestAWorkerCannotAnswerForAFirstTaskThatIsPassedOver(t *testing.T) {
	each(t, func(_ *testing.T, admin client) {
		admin.ok("POST /definitions", `
key: loan
fields: [{key: papers, type: text}, {key: score, type: integer}]
activities:
  - {key: rate, reads: [papers], writes: [score], ensure: score < 10}
  - {key: pay, reads: [score], writes: [], group: finance}`)
		worker := admin.as(accounts.Worker)
		worker.refused("422 not_writable", "POST /cases", object{"definition": "loan", "fields": object{"score": 99}})
		worker.ok("POST /cases", object{"definition": "loan", "fields": object{"papers": "p", "score": 9}})
	})
}
