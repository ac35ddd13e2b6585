package api_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

// digestOf is what stands for some JSON that has no spaces.
func digestOf(text string) string {
	return fmt.Sprintf(`{"backstitch.digest":"sha256:%x"}`, sha256.Sum256([]byte(text)))
}

const intake = `
key: intake
listed: [count, memo, scan]
fields:
  - {key: memo, type: text}
  - {key: count, type: integer}
  - {key: doubled, type: integer, formula: count * 2}
  - {key: total, type: integer, formula: "sum(lines.map(l, l.qty))"}
  - {key: scan, type: file}
  - {key: other, type: text}
  - key: lines
    type: table
    row_key: line
    columns: [{key: line, type: integer}, {key: qty, type: integer}, {key: photo, type: file}, {key: twice, type: integer, formula: qty * 2}]
activities:
  - {key: capture, reads: [], effect: compensable}
  - {key: check, writes: []}
  - {key: file, reads: [], writes: []}
flows: [{from: start, to: capture}, {from: capture, to: check}, {from: check, to: file}, {from: file, to: end}]
`

// misfit is an output that its field cannot hold, and where in the document its digest is.
type misfit struct{ name, key, value, at, digest string }

func misfits() []misfit {
	secret := fmt.Sprintf("%q", private)
	huge := fmt.Sprintf("%q", strings.Repeat(private, 1<<20/len(private)+1))
	deep := strings.Repeat("[", 65) + secret + strings.Repeat("]", 65)
	badCell := `[{"line":1,"qty":1},{"line":2,"qty":` + secret + `}]`
	var rows []string
	for line := range 10_001 {
		rows = append(rows, fmt.Sprintf(`{"line":%d}`, line))
	}
	manyRows := "[" + strings.Join(rows, ",") + "]"
	own := digestOf(`"kept by the engine"`)
	const anyDigest = `{"backstitch.digest":"sha256:`
	return []misfit{
		{"too large", "memo", huge, "memo", digestOf(huge)},
		{"too deep, and undeclared", "extra", deep, "extra", digestOf(deep)},
		{"wrong type", "count", secret, "count", digestOf(secret)},
		{"an unknown file", "scan", secret, "scan", digestOf(secret)},
		{"the engine's own for a text", "memo", own, "memo", own},
		{"the engine's own for a file", "scan", own, "scan", own},
		{"the engine's own for json", "extra", own, "extra", own},
		{"a table with a bad cell", "lines", badCell, "lines", digestOf(badCell)},
		{"a table with too many rows", "lines", manyRows, "lines", digestOf(manyRows)},
		{"a table with an unknown file", "lines", `[{"line":1,"photo":` + secret + `}]`, "lines", anyDigest},
		{"a bad cell by its path", "lines[2].qty", secret, "lines", digestOf(secret)},
		{"an unknown file by its path", "lines[2].photo", secret, "lines", anyDigest},
	}
}

func (m misfit) outputs() string { return fmt.Sprintf(`{"other": "fits", %q: %s}`, m.key, m.value) }

// isIn checks some values for the digest, and for the value that came with it.
func (m misfit) isIn(t *testing.T, values doc) {
	t.Helper()
	if got := (doc{values.has(t, "other", "fits").v.(object)[m.at]}); !strings.Contains(got.String(), m.digest) {
		t.Errorf("%s: %s is not at %s in %.400v", m.name, m.digest, m.at, values)
	}
}

func hasNoDigest(t *testing.T, what string, answer doc) {
	t.Helper()
	if strings.Contains(answer.String(), "backstitch.digest") {
		t.Errorf("%s: an engine is handed a digest: %.400v", what, answer)
	}
}

func TestAValueThatDoesNotFitIsKeptAsADigest(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		paths := map[string]misfit{}
		for _, m := range misfits() {
			e := admin.engine(intake)
			deviations := e.commit("capture", m.outputs()).at("deviations").String()
			if m.value != m.digest && !strings.Contains(deviations, "only a digest") {
				t.Errorf("%s: the deviations are %s", m.name, deviations)
			}
			hasNoDigest(t, m.name, e.ask("check").has(t, "action", "run", "inputs.other", "fits"))
			e.tell("activity.aborted", about("check")+fmt.Sprintf(`, "reason": "unreadable", "suspects": [%q]`, m.key))
			paths[e.path] = m
		}
		admin.isNowhere(private)

		shows := func(t *testing.T, c client) {
			for path, m := range paths {
				found := c.ok("GET "+path, nil)
				m.isIn(t, found.at("fields"))
				m.isIn(t, c.ok("GET "+path+"/executions/1", nil).has(t, "state", "committed").at("outputs"))
				c.ok(fmt.Sprintf("GET /cases?q=%s&key=%[1]s", found.at("key")), nil).has(t, "items.0.id", found.at("id").String())
				c.ok("GET "+path+"/incidents/1", nil).has(t, "candidates.0.activity", "capture")
				for _, part := range []string{"/history", "/diff?from=1&to=2", "/provenance", "/versions/2", "/export"} {
					if answer := c.ok("GET "+path+part, nil); !strings.Contains(answer.String(), m.digest) {
						t.Errorf("%s: no digest in %s: %.400v", m.name, part, answer)
					}
				}
				if _, csv := c.download(path + "/export?format=csv"); !bytes.Contains(csv, []byte("backstitch.digest")) {
					t.Errorf("%s: no digest in %.1000s", m.name, csv)
				}
			}
			expect(t, fmt.Sprint(len(c.every("/incidents?limit=5&q=unreadable"))), fmt.Sprint(len(paths)))
		}
		shows(t, admin)
		shows(t, admin.replica())
		eachImport(t, admin.export(), func(t *testing.T, c client) {
			c.token = admin.token
			shows(t, c)
		})

		for path := range paths {
			admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "cancel"}`)
			admin.ok("POST "+path+"/plans/1/approve", nil)
			admin.ok("POST "+path+"/executions/1/compensation", `{"result": "done"}`)
			admin.ok("POST "+path+"/erase", nil).has(t, "fields", "{}")
		}
		admin.isNowhere("backstitch.digest") // a short value can be found from its hash
		expect(t, admin.differences(), "")
	})
}

func TestTheWriterOfADigestIsRedone(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("compensation.requested", "recovery.ready")
		for _, m := range misfits() {
			e := admin.engine(intake)
			e.commit("capture", m.outputs())
			e.commit("check", `{}`)
			e.abort("file")
			e.restart()
			plan := e.mend(admin, `{"remedy": "retry"}`)
			if got := plan.at("redo.*.activity").String(); got != `["capture","check","file"]` {
				t.Errorf("%s: the plan redoes %s", m.name, got)
				continue
			}
			m.isIn(t, inbox().has(t, "data.activity", "capture").at("data.outputs"))
			hasNoDigest(t, m.name, inbox().has(t, "type", "backstitch.recovery.ready"))
			e.resume("all")
			e.expect("capture#2=run")
			e.commit("capture#2", `{"count": 2, "lines": [{"line": 2, "qty": 3}]}`)
			e.look("fields", `{"count":2,"doubled":4,"lines":[{"line":2,"qty":3,"twice":6}],"total":3}`)
		}
	})
}

func TestAPinnedWriterIsReusedWithoutItsDigest(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for _, m := range misfits() {
			e := admin.engine(intake)
			e.commit("capture", m.outputs())
			e.abort("check")
			e.mend(admin, `{"remedy": "retry", "keep": [1]}`).has(t, "redo.*.activity", `["check"]`)
			e.restart()
			hasNoDigest(t, m.name, e.look().at("resume"))
			e.resume("all")
			hasNoDigest(t, m.name, e.ask("capture#2").has(t, "action", "reuse", "outputs.other", "fits"))
		}
	})
}

func TestACorrectionTakesThePlaceOfADigest(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(intake)
		e.commit("capture", `{"count": "many", "lines[2].qty": "some"}`)
		e.abort("check")
		admin.refused("422 invalid_value", "POST "+e.path+"/incidents/1/plans", `{"remedy": "correct", "fields": {"count": `+digestOf("3")+`}}`)
		e.mend(admin, `{"remedy": "correct", "fields": {"count": 3, "lines[2].qty": 4}}`).has(t, "redo.*.activity", `["check"]`)
		e.restart()
		e.resume("all")
		e.ask("capture#2").has(t, "action", "reuse", "outputs", `{"count":3,"lines":[{"line":2,"qty":4}]}`)
		e.look("fields.doubled", "6")
	})
}

func TestDigestsAmongStartValuesAndHeldEvents(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for _, m := range misfits() {
			for _, typ := range []string{"case.started", "fields.changed"} {
				e := admin.engine(intake)
				e.deliver(e.numbered(2, typ, `"fields": `+m.outputs()))
				e.restart()
				e.deliver(e.numbered(1, "activity.started", about("capture")))
				m.isIn(t, e.look().at("fields"))
				e.abort("capture")
				e.mend(admin, `{"remedy": "retry"}`)
				hasNoDigest(t, m.name, e.look("status", "resuming").at("resume"))
			}
		}
	})
}

func TestAnEngineIsHandedNothingThatRestsOnADigest(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for _, outputs := range []string{`"lines": [{"line": 1, "qty": "x"}]`, `"lines[1].qty": 1, "lines[2].qty": "x"`} {
			e := admin.engine(intake)
			e.commit("capture", `{"other": "fits", "count": "x", `+outputs+`}`)
			e.ask("check").has(t, "inputs", `{"other":"fits"}`)
			e.abort("check")
			e.mend(admin, `{"remedy": "retry", "keep": [1]}`)
			e.look("resume.set", `{"other":"fits"}`, "resume.unset", "[]")
		}
	})
}

func TestATableThatDidNotFitCanBeCorrected(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(intake)
		e.commit("capture", `{"lines": [{"line": 1, "qty": "x"}]}`)
		e.look("fields.total", "null")
		e.abort("check")
		e.mend(admin, `{"remedy": "correct", "fields": {"lines": [{"line": 1, "qty": 4}]}}`).has(t, "redo.*.activity", `["check"]`)
		e.look("fields.total", "4")
	})
}
