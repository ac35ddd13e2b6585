//go:build linux

package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
)

// issue writes a new self-signed certificate, and returns a client that trusts no other.
func issue(t *testing.T, files tlsFlags) *http.Client {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	succeed(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	succeed(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	succeed(t, err)
	cert, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	succeed(t, os.WriteFile(files.Cert, cert, 0o600))
	succeed(t, os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
}

func testTLS(t *testing.T, p servertest.Program) {
	files := tlsFlags{Cert: filepath.Join(t.TempDir(), "cert.pem"), Key: filepath.Join(t.TempDir(), "key.pem")}
	first := issue(t, files)
	t.Setenv("BACKSTITCH_TLS_KEY", files.Key)
	s := launch(t, p, "--tls-cert", files.Cert)
	expectSecureCookie := func(client *http.Client) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/sign-in", nil)
		succeed(t, err)
		response, err := client.Do(request)
		succeed(t, err)
		defer response.Body.Close()
		if cookies := response.Cookies(); response.TLS == nil || len(cookies) != 1 || !cookies[0].Secure {
			t.Errorf("%s set %v", s.URL, cookies)
		}
	}
	expectSecureCookie(first)

	succeed(t, os.Remove(files.Key))
	expectSecureCookie(first)
	s.waitForLog("the old one stays")
	expectSecureCookie(issue(t, files))
}

func testProxy(t *testing.T, p servertest.Program) {
	t.Setenv("BACKSTITCH_TRUSTED_PROXIES", "10.0.0.0/8, 127.0.0.1")
	s := launch(t, p, "--public-url=https://backstitch.example.com")
	if cookie := s.get("/sign-in").Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the cookie is %s", cookie)
	}

	guesses := 0
	guess := func(forwardedFor string) servertest.Answer {
		guesses++
		form := fmt.Sprintf("_csrf=x&password=wrong&name=user%d", guesses)
		return s.open("POST /sign-in", "X-Forwarded-For: "+forwardedFor, "Origin: https://backstitch.example.com",
			"Cookie: backstitch_csrf=x", "Content-Type: application/x-www-form-urlencoded", fmt.Sprint("Content-Length: ", len(form)),
		).say(form).answer()
	}
	waitUntil(t, "the client is throttled, whoever it claims to be", func() bool {
		answer := guess(fmt.Sprintf("198.51.100.%d, 192.0.2.1, 10.1.2.3", guesses%256))
		if answer.Status == http.StatusUnauthorized {
			return false
		}
		expectAnswer(t, answer, http.StatusTooManyRequests)
		return true
	})
	expectAnswer(t, guess("192.0.2.2, 10.1.2.3"), http.StatusUnauthorized)
	s.waitForLog(`"client":"192.0.2.2"`)
}
