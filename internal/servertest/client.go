package servertest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

var connections = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// Client calls a server's API with a token.
type Client struct {
	URL, Token string
	// Prefer is sent as that header, unless it is empty.
	Prefer string
}

// Answer is a response that has been read.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send makes a request such as "POST /cases". An empty key sends no Idempotency-Key.
func (c Client) Send(ctx context.Context, request, key, body string) (Answer, error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, c.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	r.Header.Set("Authorization", "Bearer "+c.Token)
	r.Header.Set("Content-Type", "application/json")
	if c.Prefer != "" {
		r.Header.Set("Prefer", c.Prefer)
	}
	if key != "" {
		r.Header.Set("Idempotency-Key", key)
	}
	response, err := connections.Do(r)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Header, read}, err
}

// Call makes a request that should succeed, and decodes the answer into out unless that is nil.
func (c Client) Call(ctx context.Context, request, body string, out any) error {
	answer, err := c.Send(ctx, request, "", body)
	if err == nil {
		err = answer.Decode(out)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", request, err)
	}
	return nil
}

// Must is [Client.Call] that ends the test if it fails.
func (c Client) Must(tb testing.TB, request, body string, out any) {
	tb.Helper()
	if err := c.Call(tb.Context(), request, body, out); err != nil {
		tb.Fatal(err)
	}
}

// Decode returns an error unless the answer is a success, and decodes it into out unless that is nil.
func (a Answer) Decode(out any) error {
	if a.Status >= http.StatusMultipleChoices {
		return fmt.Errorf("status %d: %s", a.Status, a.Body)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(a.Body, out)
}
