package ui_test

import (
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const aPDF = "%PDF-1.7\n\x00\xff"

func (s *site) receipt(fields string) run {
	return s.begin(s.defineFile("testdata/receipts.yaml"), fields)
}

// stored returns the id of a file that someone else has uploaded.
func (s *site) stored(name, content string) string {
	file, err := s.Files.Upload(s.t.Context(), boss, files.Upload{Name: name, Content: strings.NewReader(content)})
	s.check(err)
	return file.ID
}

// postScan sends a form as a browser without JavaScript does, with a file chosen for the scan and then more controls.
func (b *browser) postScan(path, name, content string, pairs ...string) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	b.check(form.WriteField("_csrf", b.csrf))
	part, err := form.CreateFormFile("_choose.value.scan", name)
	b.check(err)
	_, err = io.WriteString(part, content)
	b.check(err)
	for i := 0; i < len(pairs); i += 2 {
		b.check(form.WriteField(pairs[i], pairs[i+1]))
	}
	b.check(form.Close())
	return b.sendBody(http.MethodPost, path, form.FormDataContentType(), &body)
}

// find returns the first group of a pattern in the page.
func (p page) find(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.html)
	if match == nil {
		p.t.Fatalf("%s lacks %s:\n%s", p.Request.URL.Path, pattern, p.html)
	}
	return html.UnescapeString(match[1])
}

func (p page) heldScan() string { return p.find(`name="value.scan" value="([^"]*)"`) }

func (p page) linkTo(name string) string {
	p.t.Helper()
	return p.find(`href="([^"]+)"[^>]*>` + regexp.QuoteMeta(html.EscapeString(name)) + `</a>`)
}

func TestAFormCarriesAFileLargerThanAnyOtherRequest(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.receipt(`{}`), s.signedIn(accounts.Worker, "clerks")
		content, note := aPDF+strings.Repeat("0123456789", 1200<<10), strings.Repeat("Größe & =", 9000)
		b.postScan(b.startTask(r, "capture"), "<b>%22März%22.pdf", content, "value.scan", "", "value.note", note).goesTo("/tasks")

		check := b.get(b.startTask(r, "check"))
		check.is(http.StatusOK, "11.7 MB", "<iframe")
		check.lacks("<b>")
		if got := b.get(check.linkTo(`<b>"März".pdf`)); got.html != content {
			t.Errorf("%d bytes came back for %d", len(got.html), len(content))
		}
		b.get(r.path+"/executions/1").is(http.StatusOK, html.EscapeString(note))
	})
}

func TestAFileThatIsRefusedLosesNothingElse(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.receipt(`{}`), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "capture")
		b.postScan(form+"/draft", "first.pdf", aPDF).goesTo(form)
		first := b.get(form).heldScan()

		for _, refused := range []struct{ action, content, reason string }{
			{"", strings.Repeat("x", files.MaxBytes+1), "The file is over the limit of 50 MB."},
			{"/draft", "", "The file is empty."},
		} {
			p := b.postScan(form+refused.action, "next.pdf", refused.content, "value.scan", first, "value.note", "Typed after it")
			p.is(http.StatusUnprocessableEntity, "“next.pdf” was not attached. "+refused.reason, "Typed after it")
			if p.heldScan() != first {
				t.Errorf("the control holds %s", p.heldScan())
			}
		}

		b.postScan(form, "", "", "value.scan", first, "_remove.value.scan", "on").is(http.StatusUnprocessableEntity, "“Scan”")
		b.postScan(form+"/draft", "next.pdf", aPDF, "value.scan", first, "_remove.value.scan", "on").goesTo(form)
		b.get(form).is(http.StatusOK, "next.pdf")
	})
}

func TestNoFileIsStoredWithoutASignInAndAToken(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b := s.signedIn(accounts.Worker, "clerks")
		form, token := b.startTask(s.receipt(`{}`), "capture"), b.csrf
		b.csrf = "stale"
		b.postScan(form, "scan.pdf", aPDF).is(http.StatusForbidden)
		b.csrf = token
		b.expire()
		b.postScan(form, "scan.pdf", aPDF, "value.note", "Half done").is(http.StatusUnauthorized, "Half done")
		s.signedIn(accounts.Viewer).postScan("/files", "scan.pdf", aPDF).is(http.StatusForbidden)

		stored, err := s.Store.Files.List(t.Context(), store.UploadedFile{}, 1)
		if len(stored) > 0 || err != nil {
			t.Errorf("stored: %v, %v", stored, err)
		}
	})
}

func TestAWorkersPagesGiveOnlyTheFilesOfTheirTasks(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		order, contract := s.stored("order.pdf", aPDF), s.stored("contract.pdf", aPDF+"secret")
		r := s.receipt(`{"order_form": "` + order + `", "contract": "` + contract + `"}`)
		b := s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "capture")
		b.get(b.get(form).linkTo("order.pdf")).is(http.StatusOK, aPDF)
		for _, path := range []string{r.path + "/files/" + contract, "/files/" + contract, "/files/" + order} {
			b.get(path).is(http.StatusNotFound)
		}
		b.post(form, "value.scan", `{"id": "`+contract+`"}`).is(http.StatusUnprocessableEntity, "not yours to attach")
	})
}

func TestOnlyAnImageOrAPDFIsEverShown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b := s.signedIn(accounts.Viewer)
		for content, want := range map[string]string{
			aPDF:                           "inline application/pdf default-src 'none'",
			"\x89PNG\r\n\x1a\n":            "inline image/png sandbox",
			"<html><script>1":              "attachment application/octet-stream sandbox",
			"<?xml version=\"1.0\"?><svg>": "attachment application/octet-stream sandbox",
		} {
			header := b.get("/files/" + s.stored("scan.pdf", content) + "?view").Header
			first := func(name string) string { return strings.Split(header.Get(name), ";")[0] }
			if got := first("Content-Disposition") + " " + first("Content-Type") + " " + first("Content-Security-Policy"); got != want {
				t.Errorf("%q is sent as %s", content, got)
			}
		}
	})
}

func TestACorrectedFileIsShownInItsBatchAndInTheTaskThatComesBack(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.receipt(`{}`)
		r.do("capture", `{"scan": "`+s.stored("wrong.pdf", aPDF+"wrong")+`"}`)
		r.do("check", `{}`)
		r.report("scan")
		operator := s.signedIn(accounts.Operator)
		batch := operator.postScan("/batches/new", "right.pdf", aPDF+"right", "definition", "receipts", "remedy", "correct")
		operator.get(operator.get(batch.Header.Get("Location")).linkTo("right.pdf")).is(http.StatusOK, aPDF+"right")

		operator.postScan(r.path+"/incidents/1/correct", "right.pdf", aPDF+"right", "version", "1").goesTo(r.plan(1))
		r.approve(1)
		clerk := s.signedIn(accounts.Worker, "clerks")
		worklist := clerk.get("/tasks")
		worklist.is(http.StatusOK, "right.pdf", "wrong.pdf")
		worklist.lacks("/files/")
		task := clerk.get(clerk.startTask(r, "check"))
		clerk.get(task.linkTo("wrong.pdf")).is(http.StatusOK, aPDF+"wrong")
		clerk.get(task.linkTo("right.pdf")).is(http.StatusOK, aPDF+"right")
	})
}
