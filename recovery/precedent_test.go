package recovery

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func TestDistanceWithNoWeights(t *testing.T) {
	situation := func(activity, code, amount string) Situation {
		v, _ := versioning.Parse(versioning.Decimal, amount)
		return Situation{activity, code, versioning.Values{"amount": v}}
	}
	ours := situation("pay", "network.timeout", "100")
	for want, theirs := range map[string]Situation{
		"0":   situation("pay", "network.timeout", "100.00"),
		"1/5": situation("pay", "network.timeout", "125"),
		"1":   situation("pay", "network.timeout", ""),
		"2":   situation("pay", "network.dns.missing", "100"),
		"3":   situation("ship", "", "100"),
	} {
		if got, _ := Distance(process.Definition{}, ours, theirs); got.RatString() != want {
			t.Errorf("%v: got %v, want %s", theirs, got, want)
		}
	}
}
