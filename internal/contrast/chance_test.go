package contrast

import (
	"math"
	"math/big"
	"testing"
)

func TestChanceAgreesWithCountingEveryDeal(t *testing.T) {
	choose := func(n, k int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }
	for _, c := range []struct{ among, of Count }{
		{Count{4, 0}, Count{4, 4}}, {Count{3, 1}, Count{4, 4}}, {Count{20, 0}, Count{20, 40}}, {Count{9, 6}, Count{20, 40}},
		{Count{120, 150}, Count{200, 400}}, {Count{200, 0}, Count{200, 400}}, {Count{200, 350}, Count{200, 400}},
	} {
		deals := new(big.Int)
		for failed := c.among.Failed; failed <= min(c.of.Failed, c.among.total()); failed++ {
			deals.Add(deals, new(big.Int).Mul(choose(c.of.Failed, failed), choose(c.of.Committed, c.among.total()-failed)))
		}
		want, _ := new(big.Rat).SetFrac(deals, choose(c.of.total(), c.among.total())).Float64()
		if got := math.Exp(logChance(c.among, c.of)); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("%v of %v: got %g, want %g", c.among, c.of, got, want)
		}
	}
}
