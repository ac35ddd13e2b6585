package caselog

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

// use has a command leave a folded case of some weight in the cache.
func (c *cache) use(id string, bytes int) {
	e := c.lock(id)
	e.file, e.bytes, e.packed = codec.NewCase(id, nil), bytes, ""
	c.unlock(e)
}

func (c *cache) String() string {
	oversized := "none"
	if c.oversized != nil {
		oversized = c.oversized.id
	}
	return fmt.Sprintf("long %v short %v packed %v oversized %s", c.long.entries.Keys(), c.short.entries.Keys(), c.packed.entries.Keys(), oversized)
}

func TestTheCacheStaysWithinItsSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newCache(rapid.IntRange(1, 8*maxShortBytes).Draw(t, "size"))
		for range 100 {
			id := fmt.Sprint(rapid.IntRange(0, 30).Draw(t, "case"))
			if bytes := rapid.IntRange(0, 3*maxShortBytes).Draw(t, "bytes"); bytes > 0 {
				c.use(id, bytes)
			} else {
				c.unlock(c.lock(id))
			}
			weight, places := 0, map[string]int{}
			for _, e := range slices.Concat(c.long.entries.Values(), c.short.entries.Values(), c.packed.entries.Values()) {
				if weight, places[e.id] = weight+e.weight(), places[e.id]+1; places[e.id] > 1 || e == c.oversized {
					t.Fatalf("case %s is in two places: %v", e.id, c)
				}
			}
			if weight != c.size() || weight > c.maxSize || len(c.inUse) > 0 {
				t.Fatalf("it weighs %d, counts %d, and has %d in use: %v", weight, c.size(), len(c.inUse), c)
			}
		}
	})
}

func TestWhatTheCacheLetsGoFirst(t *testing.T) {
	const short, long, oversized = maxShortBytes, 2 * maxShortBytes, 4 * maxShortBytes
	c := newCache(5 * maxShortBytes)
	for _, step := range []struct {
		id    string
		bytes int
		want  string
	}{
		{"A", long, "long [A] short [] packed [] oversized none"},
		{"a", short, "long [A] short [a] packed [] oversized none"},
		{"b", short, "long [A] short [a b] packed [] oversized none"},
		{"c", short, "long [A] short [b c] packed [a] oversized none"},
		{"a", short, "long [A] short [c a] packed [b] oversized none"},
		{"G", oversized, "long [A] short [c a] packed [b] oversized G"},
		{"B", long, "long [A B] short [] packed [b c a] oversized G"},
		{"C", long, "long [B C] short [] packed [b c a] oversized G"},
		{"D", long, "long [C D] short [] packed [] oversized G"},
		{"H", oversized, "long [C D] short [] packed [] oversized H"},
	} {
		if c.use(step.id, step.bytes); c.String() != step.want {
			t.Fatalf("after %s: %v, want %s", step.id, c, step.want)
		}
	}
}

func TestAnIdleCaseIsPackedAlthoughThereIsRoom(t *testing.T) {
	c := newCache(100 * maxShortBytes)
	c.use("A", 2*maxShortBytes)
	c.use("a", bytesPerCase)
	for range maxIdleTurns + 1 {
		c.use("b", bytesPerCase)
	}
	if want := "long [A] short [b] packed [a] oversized none"; c.String() != want {
		t.Errorf("got %v, want %s", c, want)
	}
}
