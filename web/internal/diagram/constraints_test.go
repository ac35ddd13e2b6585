package diagram

import (
	"fmt"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

func TestOnlyImpliedConstraintsAreLeftOut(t *testing.T) {
	activities := []process.Activity{{Key: "a"}, {Key: "b"}, {Key: "c"}, {Key: "d"}}
	flows := constraintFlows(activities, []process.Constraint{
		{From: "a", To: "b", Hard: true},
		{From: "b", To: "c"},
		{From: "a", To: "c", Hard: true}, // implied, but only by a policy
		{From: "c", To: "d", Hard: true},
		{From: "a", To: "d", Hard: true},
		{From: "b", To: "d"},
	})
	var arrows []string
	for _, f := range flows {
		arrows = append(arrows, fmt.Sprint(f.From, ">", f.To, " ", f.Dashed))
	}
	const want = "[a>b false b>c true a>c false c>d false start>a false d>end false]"
	if got := fmt.Sprint(arrows); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
