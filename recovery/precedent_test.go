package recovery

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func TestDistanceWithNoWeights(t *testing.T) {
	problem := func(activity, code, amount string) Problem {
		v, _ := versioning.Parse(versioning.Decimal, amount)
		return Problem{activity, code, versioning.Values{"amount": v}}
	}
	ours := problem("pay", "network.timeout", "100")
	for want, theirs := range map[string]Problem{
		"0":   problem("pay", "network.timeout", "100.00"),
		"1/5": problem("pay", "network.timeout", "125"),
		"1":   problem("pay", "network.timeout", ""),
		"2":   problem("pay", "network.dns.missing", "100"),
		"3":   problem("ship", "", "100"),
	} {
		if got, _ := Distance(process.Definition{}, ours, theirs); got.RatString() != want {
			t.Errorf("%v: got %v, want %s", theirs, got, want)
		}
	}
}
