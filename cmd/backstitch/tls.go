package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

type tlsFlags struct {
	Cert string `placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain. It is read again when it changes."`
	Key  string `placeholder:"FILE" help:"The certificate's PEM private key."`
}

func (f tlsFlags) check() error {
	if (f.Cert == "") != (f.Key == "") {
		return errors.New("give both --tls-cert and --tls-key, or neither")
	}
	return nil
}

// config returns nil for plain HTTP. It offers no HTTP/2, whose streams could stall unseen by [impatientListener].
func (f tlsFlags) config(log *slog.Logger) (*tls.Config, error) {
	if f.Cert == "" {
		return nil, nil
	}
	c := &certificate{files: f}
	if _, err := c.current(); err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			pair, err := c.current()
			if err != nil {
				log.Warn("the certificate's files have changed and cannot be used, so the old one stays", "error", err)
			}
			return pair, nil
		},
	}, nil
}

// certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	files tlsFlags

	mu       sync.Mutex
	pair     *tls.Certificate
	modified [2]time.Time
}

// current returns the last pair that could be read, and an error once for each change that cannot.
func (c *certificate) current() (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var modified [2]time.Time
	for i, path := range []string{c.files.Cert, c.files.Key} {
		if file, err := os.Stat(path); err == nil {
			modified[i] = file.ModTime()
		}
	}
	if c.pair != nil && modified == c.modified {
		return c.pair, nil
	}
	c.modified = modified
	pair, err := tls.LoadX509KeyPair(c.files.Cert, c.files.Key)
	if err == nil {
		c.pair = &pair
	}
	return c.pair, err
}
