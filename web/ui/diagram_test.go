package ui_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

func (s *site) invoiceBPMN() string {
	file, err := os.ReadFile("../../examples/invoice.bpmn")
	s.check(err)
	return string(file)
}

func TestEachVersionIsDrawnFromItsOwnFile(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		file, b := s.invoiceBPMN(), s.signedIn(accounts.Operator)
		s.importBPMN(file, "")
		first := s.begin("supplier_invoice", "{}")
		s.importBPMN(file+"<!-- saved again -->", "")
		b.get("/definitions/supplier_invoice").is(http.StatusOK, "version 1 of 1")

		// A start event's name is in no definition.
		s.importBPMN(strings.Replace(file, "Bill arrives", "Bill is scanned", 1), "")
		b.get("/definitions/supplier_invoice").is(http.StatusOK, "version 2 of 2", "Bill is scanned leads to Enter the amount.")
		b.get(first.path).is(http.StatusOK, "Bill arrives leads to", `data-node="enter" data-mark="ready"`)
	})
}

func TestAVersionWithNoFileKeepsItsDiagramUntilTheFileComesAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		file, b := s.invoiceBPMN(), s.signedIn(accounts.Admin)
		s.importBPMN(strings.ReplaceAll(file, "supplier_invoice", "template"), "")
		row, err := s.Store.Definitions.Get(t.Context(), "template", 1)
		s.check(err)
		source := strings.ReplaceAll(row.Source, "template", "supplier_invoice")
		s.check(s.Store.Definitions.Add(t.Context(), store.Definition{
			Key: "supplier_invoice", Version: 1, Source: source, Warnings: "[]", CreatedAt: row.CreatedAt,
		}, nil))

		b.get("/definitions/supplier_invoice").is(http.StatusOK, "Start leads to Enter the amount.", `d="M109 20H191`)
		s.importBPMN(file, "")
		b.get("/definitions/supplier_invoice").is(http.StatusOK, "version 1 of 1", "Bill arrives leads to")
	})
}

func TestACollapsedSubprocessShowsWhatHappensInside(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.importBPMN(`<definitions><process id="p"><subProcess id="sub" name="Pack"><task id="weigh"/></subProcess>
			</process></definitions>`, "")
		s.signedIn(accounts.Viewer).get(s.begin("p", "{}").path).is(http.StatusOK,
			`data-node="sub" data-mark="ready"`, "Diagram of Pack", `data-node="weigh" data-mark="ready"`)
	})
}

func TestADiagramCountsCasesAndIncidents(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.importBPMN(s.invoiceBPMN(), "")
		s.begin(s.defineClaim(), "{}") // which also begins with "enter"
		s.begin("supplier_invoice", "{}")
		s.begin("supplier_invoice", "{}").start("enter")
		for _, fails := range []bool{true, true, false} {
			r := s.begin("supplier_invoice", "{}")
			r.do("enter", `{"amount": 5}`)
			if fails {
				r.fail("code")
			}
		}
		shown := s.signedIn(accounts.Viewer).get("/definitions/supplier_invoice")
		shown.is(http.StatusOK,
			`href="/cases?activity=enter&amp;definition=supplier_invoice" aria-label="2 cases at Enter the amount"`,
			`aria-label="3 cases at Choose the cost centre"`,
			`href="/incidents?activity=code&amp;definition=supplier_invoice" aria-label="2 incidents at Choose`,
			">2 incidents</text>")
		shown.lacks("at Sign off")
	})
}

const withPlaceholders = `<definitions xmlns:c="http://camunda.org/schema/1.0/bpmn">
<process id="p" name="Order of ${customerName}"><documentation>For ${customerName}</documentation>
	<userTask id="call" name="Call ${customerName}"><documentation>Is ${order.total} right, or ${secret}?</documentation>
		<extensionElements><c:formData><c:formField id="ok" label="Agreed by ${customerName}" type="string"/></c:formData>
		</extensionElements></userTask>
	<exclusiveGateway id="x" name="Did ${customerName} agree?"/><task id="ship"/><endEvent id="e"/>
	<sequenceFlow sourceRef="call" targetRef="x"/><sequenceFlow sourceRef="x" targetRef="ship"/>
	<sequenceFlow name="Drop ${customerName}" sourceRef="x" targetRef="e"/>
</process></definitions>`

func TestALabelShowsItsValueOnlyToThoseWhoMaySeeIt(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.importBPMN(withPlaceholders, `activities: {call: {reads: [customerName, order]}, ship: {reads: [], writes: []}}`)
		r := s.begin("p", `{"customerName": "Ada", "order": {"total": 12.50}, "secret": "hush"}`)
		worker, admin := s.signedIn(accounts.Worker), s.signedIn(accounts.Admin)
		worker.get("/tasks").is(http.StatusOK, "Call [customer name]")

		form := worker.startTask(r, "call")
		task := worker.get(form)
		task.is(http.StatusOK, "<h1>Call Ada</h1>", "Is 12.5", " right, or [secret]?", "Agreed by Ada")
		task.lacks("hush")
		worker.post(form, "value.ok", "yes").goesTo("/tasks")
		admin.get(r.path).is(http.StatusOK, "Did Ada agree?")

		r.report("ok")
		for _, path := range []string{
			"/tasks", "/cases", "/cases/new", "/cases/new?definition=p", "/definitions", "/definitions/p", "/incidents",
			r.path, r.path + "/incidents/1", form,
		} {
			admin.get(path).lacks("${")
		}
	})
}
