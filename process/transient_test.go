package process

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestTransientCodes(t *testing.T) {
	tests := []struct{ list, passing, lasting string }{
		{"", "timeout http.503 HTTP_429 Gateway-Timeout pay/network:dns ETIMEDOUT request.timed-out", "rejected 5030 networking ..."},
		{"transient: [bank.busy, 509]", "bank.busy BANK_BUSY.today pay/bank-busy http.509", "bank busy.bank bank.busybody timeout"},
		{"transient: []", "", "timeout"},
	}
	for _, test := range tests {
		written, err := Parse([]byte("key: k\n" + test.list))
		if err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(written)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		for code := range strings.FieldsSeq(test.passing) {
			if !stored.IsTransient(code) {
				t.Errorf("with %q, %s is not transient", test.list, code)
			}
		}
		for _, code := range append(strings.Fields(test.lasting), "") {
			if stored.IsTransient(code) {
				t.Errorf("with %q, %q is transient", test.list, code)
			}
		}
	}
}
