package expr

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// sample is a document. A field with no text is null.
var sample = map[string]struct {
	typ  versioning.Type
	text string
}{
	"count": {versioning.Integer, "3"},
	"price": {versioning.Decimal, "100.10"},
	"name":  {versioning.Text, "Zoë 1"},
	"city":  {versioning.Choice, "Hongkong"},
	"paid":  {versioning.Boolean, "true"},
	"day":   {versioning.Date, "2027-03-01"},
	"at":    {versioning.DateTime, "2027-03-01T09:30:00+08:00"},
	"order": {versioning.JSON, `{"id":9007199254740993,"due":"2027-04-01","lines":[{"n":0.1},{"n":0.2},{}]}`},
	"none":  {versioning.Decimal, ""},
	"blank": {versioning.Text, ""},
	"maybe": {versioning.Boolean, ""},
	"old":   {versioning.Text, ""},
}

func typeOf(name string) (versioning.Type, bool) {
	f, ok := sample[name]
	return f.typ, ok
}

func document(t testing.TB) versioning.Values {
	doc := versioning.Values{}
	for key, f := range sample {
		if f.text == "" {
			continue
		}
		v, err := versioning.Parse(f.typ, f.text)
		if err != nil {
			t.Fatal(err)
		}
		doc[key] = v
	}
	return doc
}

func compiled(t testing.TB, source string) *Expression {
	t.Helper()
	x, err := Compile(source, Names{TypeOf: typeOf})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return x
}

// evaluations pairs expressions with their values as JSON, where null is empty.
var evaluations = [][2]string{
	{`0.1 + 0.2`, `0.3`}, {`price * count`, `300.30`}, {`-price`, `-100.10`}, {`count - -1.5`, `4.5`},
	{`--2`, `2`}, {`- 2 - 3`, `-5`}, {`.5 + 1e2 + 0x10 + 2u`, `118.5`}, {`0 * -1`, `0`},
	{`123456789012345678901234567890.000000000000000000001 + 1`, `123456789012345678901234567891.000000000000000000001`},
	{`99999999999999999999 + 1`, `100000000000000000000`}, {`1e400 > 1e399`, `true`},
	{"size('é7') + // 8 'x\n 40", `42`}, {`size(r'\') + size('''1'2''') + size("\"3") + 10`, `16`},
	{`10 / 4`, `2.5`}, {`100.00 / 4`, `25.00`}, {`100 / 0.5`, `200`}, {`0 / 3`, `0`}, {`7.5 % 2`, `1.5`}, {`-7 % 2`, `-1`},
	{`2 / 3`, `0.6666666666666666666666666666666667`},
	{`10000000000000000000000000000000005 / 10`, `1000000000000000000000000000000000`},
	{`10000000000000000000000000000000015 / 10`, `1000000000000000000000000000000002`},
	{`1 / 0`, ``}, {`0 / 0`, ``}, {`1 % 0`, ``}, {`1e999 * 10`, ``}, {`1e-999 / 100`, ``},
	{`none + 1`, ``}, {`-none`, ``}, {`none < 1`, ``}, {`none >= none`, ``}, {`blank + "a"`, ``},
	{`none == null`, `true`}, {`price != null`, `true`}, {`none == 1`, `false`}, {`none != 1`, `true`},
	{`maybe && false`, `false`}, {`false && maybe`, `false`}, {`maybe && true`, ``}, {`true && paid`, `true`},
	{`maybe || true`, `true`}, {`false || maybe`, ``}, {`false || !paid`, `false`}, {`!maybe`, ``}, {`!(none > 1)`, ``},
	{`paid ? 1 : 2`, `1`}, {`maybe ? 1 : 2`, ``}, {`none == null ? 0 : none`, `0`}, {`!paid ? 1 : null`, ``},
	{`sum(price, none, count)`, `103.10`}, {`sum(none, none)`, ``}, {`sum(order.lines.map(l, l.n))`, `0.3`},
	{`count == 3.00`, `true`}, {`count <= 3 && count >= 3 && !(count < 3) && !(count > 3)`, `true`},
	{`name + "!"`, `"Zoë 1!"`}, {`name.size()`, `5`}, {`name < "a"`, `true`}, {`blank.contains("a")`, ``},
	{`name.startsWith("Zo") && name.endsWith("1") && name.contains("ë") && name.matches("^Z.*\\d$")`, `true`},
	{`city in ["California", "Hongkong"]`, `true`}, {`count in [1, 3.0]`, `true`}, {`blank in ["a"]`, `false`},
	{`"id" in order`, `true`}, {`1 in order.missing`, ``}, {`[1] + [2] == [1.0, 2]`, `true`}, {`{"a": count}`, `{"a":3}`},
	{`day < at`, `true`}, {`day == "2027-03-01"`, `true`}, {`at == "2027-03-01T01:30:00Z"`, `true`},
	{`day in ["2027-03-01"]`, `true`}, {`order.due > day`, `true`}, {`day + duration("48h")`, `"2027-03-03"`},
	{`at - day == duration("90m")`, `true`}, {`timestamp("9999-01-01") - day`, ``},
	{`order.id + 1`, `9007199254740994`}, {`order.lines[0].n + order["lines"][1].n == 0.3`, `true`},
	{`order.lines[9].n`, ``}, {`order.lines[0.5]`, ``}, {`order.id + "a"`, ``}, {`has(order.id) && !has(order.x)`, `true`},
	{`order.lines.exists(l, l.n > 0.1)`, `true`}, {`order.lines.all(l, l.n > 0)`, ``}, {`order.lines.all(l, l.n > 0.1)`, `false`},
	{`[1, 2].exists_one(count, count > 1)`, `true`}, {`[].all(x, false)`, `true`}, {`order.filter(k, k != "id")`, `["due","lines"]`},
	{`string(price) + string(day)`, `"100.102027-03-01"`}, {`int(-2.7)`, `-2`}, {`double("1.50")`, `1.50`}, {`int(name)`, ``},
}

func TestEvaluation(t *testing.T) {
	doc := document(t)
	for _, test := range evaluations {
		x := compiled(t, test[0])
		if got := x.Value(doc, versioning.JSON).String(); got != test[1] {
			t.Errorf("%s = %q, want %q", x, got, test[1])
		}
		if got := x.Holds(doc); got != (test[1] == "true") {
			t.Errorf("%s: Holds = %v", x, got)
		}
	}
}

func TestValueAsType(t *testing.T) {
	for _, test := range []struct {
		source string
		typ    versioning.Type
		want   string
		fits   bool
	}{
		{`price * 10`, versioning.Integer, "1001", true},
		{`price`, versioning.Integer, "", true},
		{`1e19`, versioning.Integer, "", true},
		{`count`, versioning.Decimal, "3", true},
		{`name`, versioning.Choice, "Zoë 1", true},
		{`at`, versioning.Date, "2027-03-01", true},
		{`day`, versioning.DateTime, "2027-03-01T00:00:00Z", true},
		{`"2027-05-06"`, versioning.Date, "2027-05-06", true},
		{`order.id`, versioning.Text, "", true},
		{`count`, versioning.Text, "", false},
		{`count + 1`, versioning.Boolean, "", false},
		{`"soon"`, versioning.Date, "", false},
	} {
		x := compiled(t, test.source)
		if got, err := x.Value(document(t), test.typ).String(), x.Fits(test.typ); got != test.want || (err == nil) != test.fits {
			t.Errorf("%s as %s = %q, and Fits = %v", x, test.typ, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	ten := "[0,1,2,3,4,5,6,7,8,9].map(x, "
	for _, test := range [][2]string{
		{` `, "is empty"}, {`count >`, "ends before"}, {`count = 1`, `character 7 ("= 1"); write ==`},
		{`paid and paid`, "write &&"}, {`city == “a”`, "straight quotes"}, {`nmae == "a"`, `"nmae", which is not a field`},
		{`old == "a"`, "reserved"}, {`name == 1`, "compares text with a number"}, {`count in ["a"]`, "compares a number with text"},
		{`day > "tomorrow"`, `a date with "tomorrow"`}, {`name + 1`, "uses + on text and a number"},
		{`count && paid`, "gives a number to &&"}, {`paid ? 1 : "a"`, "one side"}, {`name.first`, "looks inside text"},
		{`sum(name)`, "gives text to sum"}, {`sum()`, "nothing to add"}, {`name.startswith("a")`, `did you mean "startsWith"`},
		{`size(count)`, "gives a number to size"}, {`name.matches("(")`, "bad pattern"}, {`duration("3 days")`, "cannot read"},
		{`[1].all(1, true)`, "a name and an expression"}, {`[1] < [2]`, "no order"}, {`b"a"`, "bytes"},
		{`1e1000`, "limit of 1,000 digits"}, {strings.Repeat("1+", 2048) + "1", "limit of 4 KB"},
		{strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "limit of 250 levels"},
		{strings.Repeat(ten, 9) + "x" + strings.Repeat(")", 9), "limit of 1,000,000 steps"},
		{`["aaaaaaaa"]` + strings.Repeat(".map(x, x + x)", 60), "limit of 1,000,000 steps"},
	} {
		_, err := Compile(test[0], Names{TypeOf: typeOf})
		if err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.60s: got %v, want %q", test[0], err, test[1])
		} else if errors.Is(err, versioning.ErrLimit) != strings.HasPrefix(test[1], "limit") {
			t.Errorf("%.60s: %v is of the wrong kind", test[0], err)
		}
	}
}

func TestCostlyDataGivesNull(t *testing.T) {
	long, err := versioning.Parse(versioning.JSON, "["+strings.Repeat("1,", 5000)+"1]")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{
		`order.map(a, order.map(b, a)) == null || true`,
		`order` + strings.Repeat(".map(x, [x, x])", 40),
	} {
		x, doc := compiled(t, source), versioning.Values{"order": long}
		if x.Holds(doc) || !x.Value(doc, versioning.JSON).IsNull() {
			t.Errorf("%.60s is not null", source)
		}
	}
}

func TestFieldsAndMatches(t *testing.T) {
	x := compiled(t, `"a" == name && city in ["b"] && order.all(price, price > count) && name != null`)
	if got := x.Fields(); !slices.Equal(got, []string{"city", "count", "name", "order"}) {
		t.Errorf("Fields = %v", got)
	}
	if got := x.Matches(); !slices.Equal(got, []Match{{"name", "a"}, {"city", "b"}}) {
		t.Errorf("Matches = %v", got)
	}
}

func FuzzCompile(f *testing.F) {
	for _, test := range evaluations {
		f.Add(test[0])
	}
	doc := document(f)
	f.Fuzz(func(t *testing.T, source string) {
		x, err := Compile(source, Names{TypeOf: typeOf})
		if err != nil {
			return
		}
		for _, typ := range versioning.Types() {
			if x.Value(doc, typ) != x.Value(doc.Only(x.Fields()), typ) {
				t.Errorf("%s as %s depends on more than %v", x, typ, x.Fields())
			}
		}
	})
}

func BenchmarkSum(b *testing.B) {
	x, doc := compiled(b, "sum(price, count, none)"), document(b)
	for b.Loop() {
		x.Value(doc, versioning.Decimal)
	}
}
