// Package accounts says who is behind a request and what they may do: programs
// by their tokens, and people by their passwords, links and sessions.
//
// Secrets are stored only as hashes. A [Service] does not ask who is calling, so
// its callers require [Administer] before they manage users or tokens.
package accounts

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Service manages the accounts in a store. It is safe for concurrent use.
type Service struct {
	store  *store.Store
	clock  func() time.Time
	recent tokenCache
}

// New returns the service for the accounts in s.
func New(s *store.Store) *Service { return &Service{store: s, clock: time.Now} }

func (s *Service) now() store.Time { return store.At(s.clock()) }

func (s *Service) after(d time.Duration) store.Time { return store.At(s.clock().Add(d)) }

// newSecret returns at least 128 random bits as text that is safe in a URL.
func newSecret() string { return strings.ToLower(rand.Text()) }

// hashSecret can be fast and unsalted because secrets, unlike passwords, are random.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
