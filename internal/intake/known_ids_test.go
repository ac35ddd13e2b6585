package intake

import (
	"fmt"
	"testing"

	"github.com/google/uuid"
)

func TestKnownIDsKeepThoseThatAreAskedFor(t *testing.T) {
	var ids knownIDs
	asked, forgotten, id := caseKey{"d", "asked"}, caseKey{"d", "forgotten"}, uuid.NewString()
	ids.add(asked, id)
	ids.add(forgotten, id)
	for i := range 2 * idsPerGeneration {
		ids.add(caseKey{"other", fmt.Sprint(i)}, uuid.Nil.String())
		if got, _ := ids.get(asked); got != id {
			t.Fatalf("after %d others: got %q", i, got)
		}
	}
	ids.add(caseKey{"d", "odd"}, "urn:uuid:"+id)
	for _, key := range []caseKey{forgotten, {"d", "odd"}, {"da", "sked"}} {
		if got, found := ids.get(key); found {
			t.Errorf("%v: got %q", key, got)
		}
	}
}
