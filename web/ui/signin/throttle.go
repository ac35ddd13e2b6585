package signin

import (
	"crypto/sha256"
	"math"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// allowance permits a burst of wrong passwords, and then one per interval. Nobody
// stays locked out for longer than that once the guessing stops.
type allowance struct {
	key      [sha256.Size]byte
	burst    int
	interval time.Duration
}

// allowances is more generous to an address than to a name: an office shares one.
func allowances(name, address string) []allowance {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		address = netip.PrefixFrom(ip, 64).Masked().String() // one machine's share of IPv6
	}
	return []allowance{
		{sha256.Sum256([]byte("name " + accounts.UserName(name))), 10, time.Minute},
		{sha256.Sum256([]byte("address " + address)), 50, 6 * time.Second},
	}
}

// throttle slows the guessing of passwords. Each replica counts for itself.
type throttle struct {
	mu sync.Mutex
	// whole holds the time at which each allowance will have grown back.
	whole *simplelru.LRU[[sha256.Size]byte, time.Time]
}

func newThrottle() *throttle {
	whole, err := simplelru.NewLRU[[sha256.Size]byte, time.Time](20_000, nil)
	if err != nil {
		panic(err) // only for a size below 1
	}
	return &throttle{whole: whole}
}

// guess runs check, which tests name's password, unless too many have been wrong.
// It charges beforehand, so that guesses sent together cannot overdraw.
func (t *throttle) guess(c echo.Context, name string, check func() (string, error)) (string, error) {
	limits := allowances(name, c.RealIP())
	if wait := t.charge(limits, time.Now()); wait > 0 {
		seconds := int(math.Ceil(wait.Seconds()))
		c.Response().Header().Set("Retry-After", strconv.Itoa(seconds))
		return "", problem.New(problem.TooManyRequests, "too many wrong passwords: try again in a minute")
	}
	session, err := check()
	if !problem.Is(err, problem.Unauthenticated) {
		t.refund(limits)
	}
	return session, err
}

// charge takes one from every allowance, or from none and says how long to wait.
func (t *throttle) charge(limits []allowance, now time.Time) (wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	owed := make([]time.Duration, len(limits))
	for i, a := range limits {
		whole, _ := t.whole.Get(a.key)
		owed[i] = max(whole.Sub(now), 0) + a.interval
		wait = max(wait, owed[i]-time.Duration(a.burst)*a.interval)
	}
	if wait == 0 {
		for i, a := range limits {
			t.whole.Add(a.key, now.Add(owed[i]))
		}
	}
	return wait
}

func (t *throttle) refund(limits []allowance) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, a := range limits {
		if whole, ok := t.whole.Get(a.key); ok {
			t.whole.Add(a.key, whole.Add(-a.interval))
		}
	}
}
