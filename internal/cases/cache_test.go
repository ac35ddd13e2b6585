package cases

import (
	"fmt"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

func TestTheCacheStaysWithinItsSize(t *testing.T) {
	c := newCache(1000)
	use := func(id string, file *casefile.Case, bytes int) {
		e := c.lock(id)
		e.file, e.bytes = file, bytes
		c.unlock(e)
	}
	for i := range 50 {
		use(fmt.Sprint(i), &casefile.Case{}, 300)
		use(fmt.Sprint("unknown", i), nil, 0)
	}
	if got := fmt.Sprint(c.entries.Keys(), c.bytes); got != "[47 48 49] 900" {
		t.Errorf("got %s", got)
	}
	use("49", &casefile.Case{}, 5000)
	use("50", &casefile.Case{}, 300)
	if got := fmt.Sprint(c.entries.Keys(), c.bytes); got != "[47 48 50] 900" {
		t.Errorf("beside a giant: got %s", got)
	}
	isKept := func(id string) bool {
		e := c.lock(id)
		defer c.unlock(e)
		return e.file != nil
	}
	if !isKept("49") {
		t.Error("a small case pushed out the giant")
	}
	if use("51", &casefile.Case{}, 5000); isKept("49") || !isKept("51") {
		t.Error("the cache should keep the latest giant, and no other")
	}
}
