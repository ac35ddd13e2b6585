package versioning

import (
	"strings"
	"testing"
)

func TestALabelShowsItsValueOrElseWords(t *testing.T) {
	values := map[string]string{"customerName": "Ada ${x}", "order.total": "12"}
	valueAt := func(path []string) string { return values[strings.Join(path, ".")] }
	for label, want := range map[string][2]string{
		"Call ${customerName}":       {"Call Ada ${x}", "Call [customer name]"},
		"#{ order.total } or ${due}": {"12 or [due]", "[order total] or [due]"},
		"${VAT_rate} ${customerID}":  {"[VAT rate] [customer ID]", "[VAT rate] [customer ID]"},
		"${a == '}'}":                {"[a == '}']", "[a == '}']"},
		"Costs $5 {net}":             {"Costs $5 {net}", "Costs $5 {net}"},
	} {
		if got := [2]string{FillLabel(label, valueAt), PlainLabel(label)}; got != want {
			t.Errorf("%s: got %q, want %q", label, got, want)
		}
	}
}
