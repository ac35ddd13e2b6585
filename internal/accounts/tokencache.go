package accounts

import (
	"sync"
	"time"
)

// tokenCacheLife is how long a token that another process revoked may still work.
const tokenCacheLife = time.Second

// tokenCache spares a busy client a query per request. The whole map is replaced
// rather than emptied, so a lookup that began before a revocation stores its
// answer where nobody will look.
type tokenCache struct {
	mu      sync.Mutex
	actors  *sync.Map
	expires time.Time
}

// at returns the current map from a secret's hash to its [Actor].
func (c *tokenCache) at(now time.Time) *sync.Map {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.Before(c.expires) {
		c.actors = new(sync.Map)
		c.expires = now.Add(tokenCacheLife)
	}
	return c.actors
}

func (c *tokenCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expires = time.Time{}
}
