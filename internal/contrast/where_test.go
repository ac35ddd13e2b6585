package contrast_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/contrast"
	"github.com/backstitch-bpm/backstitch/internal/seeded"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func TestMain(m *testing.M) { seeded.Run(m, 500) }

func invoices(t *testing.T) *process.Process {
	t.Helper()
	def, err := process.Parse([]byte(`{key: invoice, activities: [{key: post}], flows: [{from: start, to: post}, {from: post, to: end}], fields: [
		{key: currency, type: choice, options: [CHF, EUR, USD, GBP, JPY]}, {key: amount, type: decimal}, {key: urgent, type: boolean},
		{key: due, type: date}, {key: sent, type: datetime}, {key: order, type: json}, {key: iban, type: text}, {key: r, type: text},
		{key: "true", type: boolean}, {key: "amount-amount", type: integer}, {key: while, type: integer},
		{key: lines, type: table, row_key: line, columns: [{key: line, type: integer}, {key: qty, type: integer}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	p, err := process.Compile(def)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhereHoldsOfJustTheCasesThatWereCounted(t *testing.T) {
	p := invoices(t)
	for cause, hasCause := range causes {
		all := population(1, 200, func(r *rand.Rand, e contrast.Execution) bool { return hasCause(e) && r.IntN(5) > 0 })
		d := contrast.Find(all)[0]
		where := d.Where(p)
		if d.Kind == contrast.Author || d.Kind == contrast.Version {
			if where != "" {
				t.Errorf("%s is %s", cause, where)
			}
			continue
		}
		x, err := p.Query(where, versioning.Boolean)
		if err != nil {
			t.Fatalf("%s: %q %v", cause, where, err)
		}
		var among contrast.Count
		for _, e := range all {
			if x.Holds(e.Inputs) && e.Failed {
				among.Failed++
			} else if x.Holds(e.Inputs) {
				among.Committed++
			}
		}
		if among != d.Among {
			t.Errorf("%s holds of %v, not %v", where, among, d.Among)
		}
	}
}

func TestWhere(t *testing.T) {
	p, one := invoices(t), value(versioning.Integer, 1)
	for _, c := range []struct {
		d    contrast.Difference
		want string
	}{
		{contrast.Difference{Kind: contrast.Range, Field: "amount", Min: value(versioning.Decimal, "-0.50"), Max: one}, `amount >= -0.50 && amount <= 1`},
		{contrast.Difference{Kind: contrast.Range, Field: "sent", Min: value(versioning.DateTime, "2027-03-01T09:00:00+01:00")}, `sent >= "2027-03-01T09:00:00+01:00"`},
		{contrast.Difference{Kind: contrast.Range, Field: "lines.qty", Max: one}, `lines.exists(r, r.qty <= 1)`},
		{contrast.Difference{Kind: contrast.Empty, Field: "order", Part: []string{"to", "post code", "in"}}, `order.to["post code"]["in"] == null`},
		{contrast.Difference{Kind: contrast.Value, Field: "true", Value: value(versioning.Boolean, true)}, ""},
		{contrast.Difference{Kind: contrast.Value, Field: "amount-amount", Value: one}, ""},
		{contrast.Difference{Kind: contrast.Value, Field: "while", Value: one}, ""},
		{contrast.Difference{Kind: contrast.Value, Field: "gone", Value: one}, ""},
		{contrast.Difference{Kind: contrast.Value, Field: "iban", Value: one}, ""},
	} {
		if got := c.d.Where(p); got != c.want {
			t.Errorf("%s: got %q, want %q", name(c.d), got, c.want)
		}
	}
}

func TestAnyTextStaysTextInWhere(t *testing.T) {
	p := invoices(t)
	awkward := rapid.SampledFrom([]string{`"`, `'`, `\`, `"""`, "\n", "\x00", "\x7f", "\u0085", "\u202e", "😀", "\U000e0001", "//", " || true", "1e5", "`", "if", "in"})
	texts := rapid.Custom(func(t *rapid.T) (text string) {
		for _, piece := range rapid.SliceOfN(rapid.OneOf(awkward, rapid.StringN(0, 3, -1)), 0, 6).Draw(t, "pieces") {
			text += piece
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		member, text := texts.Draw(t, "member"), texts.Draw(t, "text")
		where := contrast.Difference{Kind: contrast.Value, Field: "order", Part: []string{member}, Value: value(versioning.Text, text)}.Where(p)
		x, err := p.Query(where, versioning.Boolean)
		if err != nil {
			t.Fatalf("%q %v", where, err)
		}
		for _, held := range []string{text, text + "x"} {
			order, _ := json.Marshal(map[string]string{member: held})
			if x.Holds(versioning.Values{"order": value(versioning.JSON, string(order))}) != (held == text) {
				t.Fatalf("%s is wrong about %s", where, order)
			}
		}
	})
}
