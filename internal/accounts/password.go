package accounts

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// MinPasswordLength is in characters.
const MinPasswordLength = 12

const (
	maxPasswordLength = 256
	costFormat        = "m=%d,t=%d,p=%d"
)

// cost is stored with each hash, so raising currentCost leaves old hashes usable.
type cost struct {
	memoryKiB, passes uint32
	threads           uint8
}

// currentCost is OWASP's recommendation for Argon2id.
var currentCost = cost{memoryKiB: 19 * 1024, passes: 2, threads: 1}

// hashing bounds the memory and processors that a flood of sign-ins can take.
var hashing = make(chan struct{}, 2)

// hash returns a PHC string.
func (c cost) hash(ctx context.Context, password string, salt []byte) (string, error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	key := argon2.IDKey([]byte(password), salt, c.passes, c.memoryKiB, c.threads, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s",
		argon2.Version, c.memoryKiB, c.passes, c.threads, encode(salt), encode(key)), nil
}

// hashPassword refuses a password that is too short or too long.
func hashPassword(ctx context.Context, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < MinPasswordLength || n > maxPasswordLength {
		return "", problem.InField(problem.InvalidRequest, "password",
			"the password must have %d to %d characters", MinPasswordLength, maxPasswordLength)
	}
	return currentCost.hash(ctx, password, []byte(rand.Text()))
}

// passwordMatches takes as long for an empty stored hash, which nothing matches,
// as for a real one. So its time does not tell which users exist.
func passwordMatches(ctx context.Context, password, stored string) (bool, error) {
	c := currentCost
	salt := make([]byte, 16)
	if stored != "" {
		var err error
		if c, salt, err = parseHash(stored); err != nil {
			return false, fmt.Errorf("a stored password hash is damaged: %w", err)
		}
	}
	hash, err := c.hash(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(hash), []byte(stored)) == 1, err
}

func parseHash(stored string) (c cost, salt []byte, err error) {
	parts := strings.Split(stored, "$")
	if len(parts) != 6 {
		return cost{}, nil, errors.New("it is not a PHC string")
	}
	if _, err := fmt.Sscanf(parts[3], costFormat, &c.memoryKiB, &c.passes, &c.threads); err != nil {
		return cost{}, nil, err
	}
	salt, err = base64.RawStdEncoding.DecodeString(parts[4])
	return c, salt, err
}
