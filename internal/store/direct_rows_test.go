package store

import (
	"fmt"
	"testing"
)

func TestGroupsThatRaceToBeginCasesTakeTheirKeysInOneOrder(t *testing.T) {
	begin := func(id, digest, key, definition string) *Change {
		c := &Change{EngineAnswers: []EngineAnswer{{Digest: digest, CaseID: id}}, NewCase: new(Case)}
		c.NewCase.CaseID, c.NewCase.CaseKey, c.NewCase.Definition = id, key, definition
		return c
	}
	c := directRowsOf([]*Change{begin("1", "z", "b", "d"), begin("2", "x", "a", "e"), begin("3", "y", "a", "d")})
	if got := fmt.Sprint(columnOf[string](c[0].rows, 1), columnOf[string](c[1].rows, 0)); got != "[2 3 1] [3 2 1]" {
		t.Errorf("the answers and the cases go in as %s", got)
	}
}
