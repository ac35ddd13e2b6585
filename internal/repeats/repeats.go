// Package repeats remembers how forms were answered, so that a form which is sent twice is acted on once.
//
// A double click sends two requests, perhaps to two servers. Both call [Service.Begin]. One is the first,
// acts, and calls [Service.Finish]. The other waits in [Service.Await], and passes the same answer on.
//
// An answer may hold a secret, such as a new token. So it is encrypted with a key that follows from
// the form, and the store has only a digest of that form. Whoever cannot repeat it cannot read its answer.
package repeats

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	life = 24 * time.Hour
	// A form that has had no answer for this long may have been cut off by a crash.
	patience     = 15 * time.Second
	pollInterval = 25 * time.Millisecond
)

var (
	// ErrNotSent means that the form has not been sent before, or was refused and changed nothing.
	ErrNotSent = errors.New("the form has not been acted on")
	// ErrNoAnswer means that the form was sent before, and nobody knows yet what came of it.
	ErrNoAnswer = errors.New("the form has no answer")
)

// Form identifies one sending of a form and all its repeats. It must not be guessable.
type Form []byte

func (f Form) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, f)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

func (f Form) digest() string { return base64.RawStdEncoding.EncodeToString(f.derive("digest")) }

func (f Form) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(f.derive("answer"))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Service keeps answers for a day.
type Service struct{ forms *store.SentForms }

// New returns the service on a store.
func New(s *store.Store) *Service { return &Service{forms: s.SentForms} }

// Begin reports whether a form is sent for the first time. If so, [Service.Finish] or [Service.Forget] must follow.
func (s *Service) Begin(ctx context.Context, f Form) (isFirst bool, err error) {
	return s.forms.Add(ctx, store.SentForm{Digest: f.digest(), SentAt: store.At(time.Now())})
}

// Finish records the answer to a form.
func (s *Service) Finish(ctx context.Context, f Form, answer []byte) error {
	aead, err := f.cipher()
	if err != nil {
		return err
	}
	sealed := aead.Seal(nil, nil, answer, nil)
	return s.forms.SetAnswer(ctx, f.digest(), base64.RawStdEncoding.EncodeToString(sealed))
}

// Forget lets a form that changed nothing be acted on when it comes again.
func (s *Service) Forget(ctx context.Context, f Form) error { return s.forms.Drop(ctx, f.digest()) }

// Await returns the first answer to a form as soon as there is one, or [ErrNotSent], or [ErrNoAnswer].
func (s *Service) Await(ctx context.Context, f Form) ([]byte, error) {
	for {
		sent, err := s.forms.Get(ctx, f.digest())
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil, ErrNotSent
		case err != nil:
			return nil, err
		case sent.Answer != "":
			return f.open(sent.Answer)
		case time.Since(sent.SentAt.Time) > patience:
			return nil, ErrNoAnswer
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (f Form) open(stored string) ([]byte, error) {
	sealed, errText := base64.RawStdEncoding.DecodeString(stored)
	aead, errKey := f.cipher()
	if err := errors.Join(errText, errKey); err != nil {
		return nil, err
	}
	return aead.Open(nil, nil, sealed, nil)
}

// ForgetOld frees the space of the forms that were sent over a day ago.
func (s *Service) ForgetOld(ctx context.Context) error {
	return s.forms.Prune(ctx, store.At(time.Now().Add(-life)))
}
