package ui_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/process"
)

// Two unrelated files with a modeller's default ids.
const (
	refunds = `<definitions><process id="Process_1" name="Refunds">
		<task id="Task_1" name="Check"/><task id="Task_2" name="Pay"/><sequenceFlow sourceRef="Task_1" targetRef="Task_2"/>
	</process></definitions>`
	holidays = `<definitions><process id="Process_1" name="Holidays">
		<task id="Task_2" name="Ask"/><task id="Task_3" name="Grant"/><sequenceFlow sourceRef="Task_2" targetRef="Task_3"/>
	</process></definitions>`

	refundsOverlay = `activities: {Task_2: {effect: irreversible}}`
	byHand         = `{key: Process_1, name: Typed, activities: [{key: a}], flows: [{from: start, to: a}, {from: a, to: end}]}`

	importPath  = "/definitions/import/bpmn"
	overlayPath = "/definitions/Process_1/overlay"
)

func (s *site) importBPMN(file, overlay string) {
	s.t.Helper()
	_, err := s.Definitions.Import(s.t.Context(), boss, []byte(file), []byte(overlay))
	s.check(err)
}

// wantLatest checks the name and the number of the latest version of Process_1, and returns it.
func (s *site) wantLatest(name string, version int) *process.Process {
	s.t.Helper()
	p, got, err := s.Catalog.Process(s.t.Context(), "Process_1", 0)
	s.check(err)
	if p.Definition().Name != name || got != version {
		s.t.Errorf("the latest is version %d, %s; want %d, %s", got, p.Definition().Name, version, name)
	}
	return p
}

// upload sends a page's form with a file.
func (b *browser) upload(path, file string) page {
	b.get(path)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	b.check(form.WriteField("_csrf", b.csrf))
	part, err := form.CreateFormFile("file", "chosen")
	b.check(err)
	_, err = io.WriteString(part, file)
	b.check(err)
	b.check(form.Close())
	return b.sendBody(http.MethodPost, path, form.FormDataContentType(), &body)
}

func TestAnUnrelatedFileReplacesNothingUnasked(t *testing.T) {
	for choice, want := range map[string]process.Effect{"drop": "", "keep": process.Irreversible} {
		t.Run(choice, func(t *testing.T) {
			eachSite(t, func(t *testing.T, s *site) {
				s.importBPMN(refunds, refundsOverlay)
				b := s.signedIn(accounts.Admin)
				b.upload(importPath, strings.Replace(refunds, "Check", "Check twice", 1)).
					is(http.StatusOK, "version 2", `href="/definitions/Process_1?version=2"`)

				asked := b.upload(importPath, holidays)
				asked.is(http.StatusConflict, "Holidays would replace Refunds", "Check twice, Pay", "Ask, Grant")
				b.post(importPath, asked.hiddenAnd()...).is(http.StatusConflict, "The saved overlay")
				s.importBPMN(refunds, "")
				again := b.post(importPath, asked.hiddenAnd("stored_overlay", choice)...)
				again.is(http.StatusConflict, "version 3")
				s.wantLatest("Refunds", 3)

				b.post(importPath, again.hiddenAnd("stored_overlay", choice)...).is(http.StatusOK, "Holidays · version 4")
				if got := s.wantLatest("Holidays", 4).Activity("Task_2").Effect; got != want {
					t.Errorf("the effect is %q, want %q", got, want)
				}
				b.post(importPath, "_carried.file", "cut short").is(http.StatusBadRequest)
			})
		})
	}
}

func TestAnUnrelatedDefinitionReplacesNothingUnasked(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.importBPMN(refunds, "")
		b := s.signedIn(accounts.Admin)
		asked := b.post("/definitions", "source", byHand)
		asked.is(http.StatusConflict, "Typed would replace Refunds", "{key: Process_1")
		s.wantLatest("Refunds", 1)
		b.post("/definitions", asked.hiddenAnd()...).goesTo("/definitions/Process_1?version=2")
		b.upload(importPath, refunds).is(http.StatusConflict, "written or edited by hand")
	})
}

func TestTheOverlayOfAnOldVersionDoesNotBringItBack(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.importBPMN(refunds, "")
		b := s.signedIn(accounts.Admin)
		opened := b.get(overlayPath).hiddenAnd("reads.Task_2", "amount")
		s.define([]byte(byHand))

		b.post(overlayPath, opened...).is(http.StatusConflict, "Version 2 did not come from", `value="amount"`)
		s.wantLatest("Typed", 2)
		b.get(overlayPath).lacks("Save as a new version")
		b.get("/definitions/Process_1?version=1").lacks("Edit reads and writes")
	})
}

func TestTheOverlayPageKeepsTablesAndSpheres(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.importBPMN(refunds, `{activities: {Task_1: {reads: [lines.id]}, Task_2: {spheres: [money]}},
			fields: {lines: {type: table, row_key: id, columns: [{key: id, type: text}]}}}`)
		b := s.signedIn(accounts.Admin)
		opened := b.get(overlayPath)
		opened.lacks("Type of lines.id")
		b.post(overlayPath, opened.hiddenAnd("reads.Task_1", "lines.id", "type.lines", "table", "label.lines", "Lines")...).
			goesTo(overlayPath)
		p := s.wantLatest("Refunds", 2)
		if p.Schema().Table("lines") == nil || len(p.Activity("Task_2").Spheres) != 1 {
			t.Errorf("the page lost some of the overlay: %+v", p.Definition())
		}
	})
}

func TestTwoTabsOnAnOverlayOverwriteNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.importBPMN(refunds, "")
		b := s.signedIn(accounts.Admin)
		var tabs [4][]string
		for i := range tabs {
			tabs[i] = b.get(overlayPath).hiddenAnd()
		}
		save := func(tab []string, pairs ...string) page { return b.post(overlayPath, slices.Concat(tab, pairs)...) }

		save(tabs[0], "effect.Task_2", "irreversible").goesTo(overlayPath)
		save(tabs[1], "effect.Task_2", "", "writes.Task_1", "amount").goesTo(overlayPath)
		p := s.wantLatest("Refunds", 3)
		if p.Activity("Task_2").Effect != process.Irreversible || len(p.Activity("Task_1").Writes) != 1 {
			t.Errorf("the saves were not merged: %+v", p.Definition().Activities)
		}

		clash := save(tabs[2], "effect.Task_2", "none")
		clash.is(http.StatusConflict, "Effect of Pay was changed to “irreversible”", `value="amount"`)
		s.wantLatest("Refunds", 3)
		save(clash.hiddenAnd(), "effect.Task_2", "none", "writes.Task_1", "amount").goesTo(overlayPath)

		s.importBPMN(holidays, "{}")
		save(tabs[3], "reads.Task_1", "receipt").is(http.StatusConflict, "Reads of Task_1 cannot be “receipt”")
		save(tabs[3], "reads.Task_2", "receipt").is(http.StatusConflict, "“Pay” became “Ask”", `value="receipt"`)
		s.wantLatest("Holidays", 5)
	})
}

func TestNamesThatMatchNothingAreWarnedOf(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.importBPMN(refunds, `{activities: {Task_1: {writes: [amount]}, Task_2: {reads: [amuont]}}, fields: {amount: {type: decimal}}}`)
		b := s.signedIn(accounts.Admin)
		for _, path := range []string{overlayPath, "/definitions/Process_1"} {
			shown := b.get(path)
			shown.is(http.StatusOK, "names &#34;amuont&#34; for &#34;Pay&#34;", "did you mean &#34;amount&#34;?<")
			shown.lacks("names &#34;amount&#34;")
		}

		const starter = `{key: starter, activities: [{key: a}], flows: [{from: start, to: a}, {from: a, to: end}],
			rules: [{key: follow, trigger: {committed: a}, do: [{start_case: claim}]}]}`
		b.get(b.post("/definitions", "source", starter).Header.Get("Location")).is(http.StatusOK, "missing_definition")
		s.defineClaim()
		b.get("/definitions/starter").lacks("missing_definition")
	})
}

func TestTheOverlayPageAsksForUnknownEffectsAndListsEvents(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		file := strings.Replace(refunds, `<task id="Task_2" name="Pay"/>`, `<serviceTask id="Task_2" name="Pay"/>
			<intermediateCatchEvent id="Paid"><messageEventDefinition/></intermediateCatchEvent>`, 1)
		s.importBPMN(file, "")
		b := s.signedIn(accounts.Admin)
		b.get("/definitions/Process_1").is(http.StatusOK, "Give the effects", "effect unknown")
		opened := b.get(overlayPath)
		opened.is(http.StatusOK, "Unknown effects: 1", ">Events<", "Writes of Paid")

		b.post(overlayPath, opened.hiddenAnd("effect.Task_2", "none", "writes.Paid", "none")...).goesTo(overlayPath)
		p := s.wantLatest("Refunds", 2)
		if p.Activity("Task_2").HasEffect() || p.Activity("Paid").Writes == nil {
			t.Errorf("the answers are lost: %+v", p.Definition())
		}
		b.get(overlayPath).lacks("Unknown effects")
		b.get("/definitions/Process_1").lacks("Give the effects")
	})
}
