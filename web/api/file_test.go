package api_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

const scanned = `{key: scanned, listed: [scan],
	fields: [{key: scan, label: Scan, type: file}, {key: copy, type: file}, {key: private, type: file}, {key: any, type: json}],
	activities: [
		{key: capture, group: mail, reads: [], writes: [scan, any]},
		{key: review, group: audit, reads: [scan, any], writes: [copy]}]}`

// pdf returns content of that size, in which no two chunks are alike.
func pdf(size int) string {
	var content strings.Builder
	content.WriteString("%PDF-1.7\n\x00\xff")
	for i := 0; content.Len() < size; i++ {
		fmt.Fprint(&content, i, " ")
	}
	return content.String()[:size]
}

func (c client) upload(name, content string) doc {
	c.t.Helper()
	return c.ok("POST /files?name="+url.QueryEscape(name), content, "Content-Type", "")
}

// uploaded returns the id of a new file.
func (c client) uploaded(content string) string {
	c.t.Helper()
	return c.upload("scan.pdf", content).at("id").String()
}

func (c client) fetchFile(path, id string) (string, http.Header) {
	c.t.Helper()
	r, _ := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.url+"/api/v1"+path+"/files/"+id, nil)
	r.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		c.t.Fatalf("download: %d %.200s %v", response.StatusCode, content, err)
	}
	return string(content), response.Header
}

func (c client) expectFile(path, id, want string) {
	c.t.Helper()
	if got, _ := c.fetchFile(path, id); got != want {
		c.t.Errorf("%s came back with other bytes: %d for %d", id, len(got), len(want))
	}
}

// expectStored checks how many files, contents and chunks there are.
func (c client) expectStored(want string) {
	c.t.Helper()
	expect(c.t, countFiles(storetest.OpenRaw(c.t, c.storage)), want)
}

func countFiles(raw storetest.Raw) string {
	count := func(table string) string { return raw.Rows("SELECT COUNT(*) FROM " + table)[0] }
	return count("files") + " " + count("file_contents") + " " + count("file_chunks")
}

func (c client) forgetUnusedAfter(wait time.Duration) {
	c.t.Helper()
	c.skew.Store(int64(wait))
	if err := c.Files.ForgetUnused(c.t.Context()); err != nil {
		c.t.Fatal(err)
	}
}

func scanIs(id string) string { return `{"scan": "` + id + `"}` }

func TestAFileComesBackWholeAndIsStoredOnce(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for _, size := range []int{20, 256 << 10, 600 << 10} {
			content := pdf(size)
			file := admin.upload("scan.pdf", content).has(t, "name", "scan.pdf", "size", fmt.Sprint(size),
				"media_type", "application/pdf", "sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
			expect(t, admin.upload("scan.pdf", content).String(), file.String())
			other := admin.upload("other.pdf", content).at("id").String()
			path := admin.begin(scanned, scanIs(other))
			admin.replica().expectFile(path, other, content)
			admin.refused("404 not_found", "GET "+path+"/files/"+file.at("id").String(), nil)
		}
		admin.expectStored("6 3 5")
		admin.ok("GET /cases", nil).has(t, "items.0.fields.scan.name", "other.pdf")
	})
}

func TestARefusedUploadLeavesNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.refused("413 too_large", "POST /files?name=a", strings.Repeat("x", files.MaxBytes+1)).
			has(t, "detail", "The file is over the limit of 50 MB.")
		admin.refused("422 invalid_request", "POST /files?name=a", "")
		admin.refused("422 invalid_request", "POST /files", "x")
		admin.refused("422 invalid_request", "POST /files?name=a/..", "x")
		admin.refused("422 limit_exceeded", "POST /files?name="+strings.Repeat("a", 256), "x")
		admin.refused("415 unsupported_media_type", "POST /files?name=a", "x", "Content-Type", "multipart/form-data; boundary=b")

		for code, content := range map[problem.Code]io.Reader{
			problem.TooLarge:   bytes.NewReader(make([]byte, files.MaxBytes+1)), // of which the size is not announced
			problem.BadRequest: io.MultiReader(strings.NewReader(pdf(600<<10)), iotest.ErrReader(io.ErrUnexpectedEOF)),
		} {
			_, err := admin.Files.Upload(t.Context(), accounts.Actor{Role: accounts.Admin}, files.Upload{Name: "a", Content: content})
			if !problem.Is(err, code) {
				t.Errorf("got %v, want %s", err, code)
			}
		}
		admin.expectStored("0 0 0")
	})
}

func TestADownloadNeverRunsAsAPage(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for kind, sentAs := range map[string]string{
			"text/html": "application/octet-stream", "image/svg+xml": "application/octet-stream",
			"text/javascript": "application/octet-stream", "image/png": "image/png",
		} {
			name := url.QueryEscape("C:\\scans\\Größe \"1\";\r\nX: \u202e.html")
			id := admin.ok("POST /files?name="+name, "<script>alert(1)</script>", "Content-Type", kind).
				has(t, "media_type", kind).at("id").String()
			_, header := admin.fetchFile(admin.begin(scanned, scanIs(id)), id)
			disposition, params, err := mime.ParseMediaType(header.Get("Content-Disposition"))
			expect(t, fmt.Sprint(disposition, params, err), `attachmentmap[filename:Größe "1";__X: _.html] <nil>`)
			expect(t, header.Get("Content-Type"), sentAs)
			expect(t, header.Get("X-Content-Type-Options"), "nosniff")
			expect(t, strings.Split(header.Get("Content-Security-Policy"), ";")[0], "sandbox")
		}
	})
}

func TestEveryWayInTakesTheServersRecordOfAFile(t *testing.T) {
	ways := map[string]func(admin client, values string) (request, body string){
		"start": func(_ client, values string) (string, string) {
			return "POST /cases", `{"definition": "scanned", "fields": ` + values + `}`
		},
		"commit": func(admin client, values string) (string, string) {
			return "POST " + admin.start(admin.begin(scanned, `{}`), "capture") + "/commit", `{"outputs": ` + values + `}`
		},
		"plan": func(admin client, values string) (string, string) {
			return "POST " + admin.failedCapture() + "/incidents/1/plans", `{"remedy": "skip", "fields": ` + values + `}`
		},
		"preview": func(admin client, values string) (string, string) {
			return "POST " + admin.failedCapture() + "/incidents/1/plans?preview=true", `{"remedy": "skip", "fields": ` + values + `}`
		},
		"confirmation": func(admin client, values string) (string, string) {
			path := admin.failedCapture()
			admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "defer", "fields": {"any": 1}}`)
			admin.ok("POST "+path+"/plans/1/approve", nil)
			return "POST " + path + "/executions/1/confirm", `{"outputs": ` + values + `}`
		},
		"batch": func(admin client, values string) (string, string) {
			admin.failedCapture()
			return "POST /batches", `{"incidents": {"definition": "scanned"}, "remedy": "skip", "fields": ` + values + `}`
		},
	}
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", scanned)
		file := admin.upload("scan.pdf", pdf(20))
		id := file.at("id").String()
		forged := `{"scan": {"id": "` + id + `", "name": "forged", "size": 1, "sha256": "` + strings.Repeat("0", 64) + `"}}`
		for name, way := range ways {
			for _, values := range []string{scanIs(id), forged} {
				answer := admin.ok(way(admin, values)).String()
				if name != "confirmation" && !strings.Contains(answer, file.String()) || strings.Contains(answer, "forged") {
					t.Errorf("%s with %s: %s", name, values, answer)
				}
			}
			for _, values := range []string{scanIs("nope"), scanIs(`\u0000`), `{"scan": 7}`, `{"scan": {}}`} {
				request, body := way(admin, values)
				admin.refused("422 invalid_value", request, body).has(t, "errors.0.field", "scan")
			}
		}

		e := admin.engine(scanned)
		e.commit("capture", forged)
		e.look("fields.scan", file.String())
	})
}

func (c client) failedCapture() string {
	c.t.Helper()
	path := c.begin(scanned, `{}`)
	c.ok("POST "+c.start(path, "capture")+"/abort", `{"reason": "jammed"}`)
	return path
}

func TestAWorkerHasOnlyTheFilesOfTheirTasks(t *testing.T) {
	each(t, func(_ *testing.T, admin client) {
		clerk, colleague := admin.as(accounts.Worker, "mail"), admin.as(accounts.Worker, "mail")
		auditor := admin.as(accounts.Worker, "audit")
		private := admin.upload("private.pdf", pdf(30))
		secret := private.at("id").String()
		path := admin.begin(scanned, `{"private": "`+secret+`"}`)
		scan := clerk.uploaded(pdf(20))

		capture := "POST " + clerk.start(path, "capture") + "/commit"
		for _, value := range []string{`"` + secret + `"`, private.String(), `"` + colleague.uploaded(pdf(40)) + `"`} {
			clerk.refused("422 invalid_value", capture, `{"outputs": {"scan": `+value+`}}`)
			clerk.refused("422 invalid_value", "POST /cases", `{"definition": "scanned", "fields": {"scan": `+value+`}}`)
		}
		clerk.ok(capture, `{"outputs": {"scan": "`+scan+`", "any": `+private.String()+`}}`)
		clerk.expectFile(path, scan, pdf(20))
		colleague.refused("404 not_found", "GET "+path+"/files/"+scan, nil)
		auditor.refused("404 not_found", "GET "+path+"/files/"+scan, nil)

		review := auditor.start(path, "review")
		auditor.expectFile(path, scan, pdf(20))
		for _, worker := range []client{clerk, auditor} {
			worker.refused("404 not_found", "GET "+path+"/files/"+secret, nil)
		}
		auditor.ok("POST "+review+"/commit", `{"outputs": {"copy": "`+scan+`"}}`)
		admin.as(accounts.Viewer).expectFile(path, secret, pdf(30))
	})
}

func TestErasureTakesTheBytesThatNoOtherCaseHas(t *testing.T) {
	each(t, func(_ *testing.T, admin client) {
		shared, replaced := admin.uploaded(pdf(20)), admin.uploaded(pdf(30))
		twin := admin.upload("twin.pdf", pdf(20)).at("id").String()
		other := admin.begin(scanned, scanIs(shared))
		path := admin.begin(scanned, `{"scan": "`+replaced+`", "private": "`+twin+`"}`)
		admin.draftFile(path, admin.uploaded(pdf(40)))
		admin.run(path, "capture", scanIs(shared))
		admin.expectFile(path, replaced, pdf(30))

		admin.ok("POST "+path+"/erase", nil)
		admin.refused("404 not_found", "GET "+path+"/files/"+shared, nil)
		admin.expectFile(other, shared, pdf(20))
		admin.expectStored("1 1 1")
	})
}

func (c client) draftFile(path, id string) {
	c.t.Helper()
	_, err := c.Accounts.CreateUser(c.t.Context(), accounts.NewUser{Name: "dora", Role: accounts.Worker, Password: annasPassword})
	draft := store.Draft{
		CaseID: strings.TrimPrefix(path, "/cases/"), Execution: 1, UserName: "dora", SavedAt: store.At(time.Now()),
		Form: url.Values{"value.scan": {`{"id":"` + id + `"}`}}.Encode(),
	}
	_, errDraft := c.Store.Drafts.Add(c.t.Context(), draft)
	if err := errors.Join(err, errDraft); err != nil {
		c.t.Fatal(err)
	}
}

func TestAFileThatNothingUsesGoesAfterADay(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		unused, attached, batched := admin.uploaded(pdf(20)), admin.uploaded(pdf(30)), admin.uploaded(pdf(40))
		admin.uploaded(pdf(50))
		path := admin.begin(scanned, scanIs(attached))
		admin.draftFile(path, admin.uploaded(pdf(60)))
		halted := admin.failedCapture()
		batch, _ := admin.proposeBatch(`{"incidents": {"definition": "scanned"}, "remedy": "skip", "fields": ` + scanIs(batched) + `}`)
		crashed := store.FileChunk{Upload: "crashed", StoredAt: store.At(time.Now()), Bytes: []byte("x")}
		if err := admin.Store.Files.AddChunk(t.Context(), crashed); err != nil {
			t.Fatal(err)
		}

		admin.forgetUnusedAfter(23 * time.Hour)
		admin.expectStored("5 5 6")
		admin.uploaded(pdf(50)) // which gives it another day
		admin.forgetUnusedAfter(26 * time.Hour)
		admin.expectStored("4 4 4")
		admin.refused("422 invalid_value", "POST /cases", `{"definition": "scanned", "fields": `+scanIs(unused)+`}`)

		admin.ok("POST "+batch+"/approve", nil)
		admin.working().waitFor("GET "+halted, "fields.scan.id", batched)
		if err := admin.Store.Drafts.Prune(t.Context(), admin.CaseLog.Now()); err != nil {
			t.Fatal(err)
		}
		admin.forgetUnusedAfter(50 * time.Hour)
		admin.expectStored("2 2 2")
		admin.expectFile(halted, batched, pdf(40))
	})
}

func TestARemovalAndACommitNeverBothSucceed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(scanned, `{}`)
		late := store.Change{Files: []store.CaseFile{{CaseID: strings.TrimPrefix(path, "/cases/"), FileID: "removed"}}}
		if err := admin.Store.Log.Append(t.Context(), late); !errors.Is(err, store.ErrFileGone) {
			t.Errorf("a change with a file that is gone: %v", err)
		}

		for round := range 20 {
			id := admin.uploaded(pdf(20 + round))
			var removal sync.WaitGroup
			removal.Go(func() {
				if err := admin.Store.Files.RemoveUnused(t.Context(), store.At(time.Now().Add(48*time.Hour))); err != nil {
					t.Error(err)
				}
			})
			status, answer := admin.send("POST /cases", `{"definition": "scanned", "fields": `+scanIs(id)+`}`)
			removal.Wait()
			if status == http.StatusCreated {
				admin.expectFile("/cases/"+answer.at("id").String(), id, pdf(20+round))
			} else {
				answer.has(t, "code", "invalid_value")
			}
		}
	})
}

func TestFilesSurviveAnExport(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		id := admin.uploaded(pdf(600 << 10))
		path := admin.begin(scanned, scanIs(id))
		eachImport(t, admin.export(), func(_ *testing.T, c client) { c.as(accounts.Viewer).expectFile(path, id, pdf(600<<10)) })
	})
}

func TestVerifyFindsDamageToFiles(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		id, spare := admin.uploaded(pdf(600<<10)), admin.uploaded(pdf(20))
		admin.begin(scanned, scanIs(id))
		raw := storetest.OpenRaw(t, admin.storage)
		expect(t, admin.differences(), "")

		raw.Exec("UPDATE case_files SET file_id = '" + spare + "'")
		expect(t, admin.differences(), "case_files: the row for "+id+" is missing\n"+
			"case_files: the row for "+spare+" has nothing behind it in the log\n")
		raw.Exec("UPDATE case_files SET file_id = '" + id + "'")
		for _, damage := range []string{
			"UPDATE file_chunks SET bytes = (SELECT bytes FROM file_chunks WHERE number = 2) WHERE number = 1",
			"DELETE FROM file_chunks WHERE number = 1",
		} {
			raw.Exec(damage)
			expect(t, admin.differences(), "files: the bytes of "+id+" are missing or damaged\n")
		}
	})
}

// TestEveryStatementOfALongUploadFails is for what the saboteur cannot do: an upload of several transactions.
func TestEveryStatementOfALongUploadFails(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		var faults storetest.Faults
		admin.storage.Intercept = faults.Intercept
		admin = admin.replica()
		admin.ok("GET /cases", nil) // the token is now known
		content := pdf(600 << 10)
		raw := storetest.OpenRaw(t, admin.storage)
		for trial := range faults.InTurn() {
			var status int
			trial.Run(func() { status, _ = admin.send("POST /files?name=a", content) })
			if (status == http.StatusCreated) != (trial.Fault == storetest.NoFault) {
				t.Fatalf("%v, and the answer is %d", trial, status)
			}
			stored := countFiles(raw)
			if isWhole := stored == "1 1 3"; !isWhole && (stored != "0 0 0" || trial.Fault == storetest.NoFault) {
				t.Fatalf("%v, and files, contents and chunks are %s", trial, stored)
			}
			raw.Exec("DELETE FROM files; DELETE FROM file_contents; DELETE FROM file_chunks")
		}
	})
}

func useFiles(_ *testing.T, admin client) {
	id := admin.uploaded(pdf(20))
	path := admin.begin(scanned, `{}`)
	admin.run(path, "capture", scanIs(id))
	admin.ok("POST "+path+"/erase", nil)
	admin.expectStored("0 0 0")
}
