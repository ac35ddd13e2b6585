package temporal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"
)

const requestTimeout = 30 * time.Second

type data = map[string]any

// answer is Backstitch's answer to an event.
type answer struct {
	Case      string          `json:"case"`
	Action    string          `json:"action"`
	Execution int             `json:"execution"`
	EffectKey string          `json:"effect_key"`
	Outputs   json.RawMessage `json:"outputs"`
}

// execution is Backstitch's record of one run of an activity.
type execution struct {
	State        string          `json:"state"`
	Outputs      json.RawMessage `json:"outputs"`
	Compensation struct {
		Result  string `json:"result"`
		Attempt int    `json:"attempt"`
	} `json:"compensation"`
}

// resume is what a case that is resuming asks of the engine.
type resume struct {
	Plan  int             `json:"plan"`
	Start json.RawMessage `json:"start"`
}

// errRefused marks an answer that sending the request again would not change.
var errRefused = errors.New("refused by Backstitch")

// send delivers an event about the case with the given key. The id must be unique within the case.
func (c *Connector) send(ctx context.Context, key, eventType, id string, more data) (answer, error) {
	payload := data{"definition": c.Definition}
	maps.Copy(payload, more)
	body, err := json.Marshal(data{
		"specversion": "1.0",
		"id":          id,
		"source":      "temporal",
		"type":        "backstitch." + eventType,
		"subject":     key,
		"data":        payload,
	})
	if err != nil {
		return answer{}, err
	}
	var a answer
	err = c.request(ctx, http.MethodPost, "/events", body, &a)
	return a, err
}

// pendingResume returns nil unless the case is resuming.
func (c *Connector) pendingResume(ctx context.Context, caseID string) (*resume, error) {
	var found struct {
		Resume *resume `json:"resume"`
	}
	err := c.request(ctx, http.MethodGet, "/cases/"+caseID, nil, &found)
	return found.Resume, err
}

func (c *Connector) execution(ctx context.Context, caseID string, number int) (execution, error) {
	var found execution
	err := c.request(ctx, http.MethodGet, fmt.Sprintf("/cases/%s/executions/%d", caseID, number), nil, &found)
	return found, err
}

// request repeats a request until it is answered or refused, or the context ends.
func (c *Connector) request(ctx context.Context, method, path string, body []byte, into any) error {
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, 5*time.Second) {
		err := c.requestOnce(ctx, method, path, body, into)
		if err == nil || errors.Is(err, errRefused) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("reaching Backstitch: %w", err)
		case <-time.After(delay):
		}
	}
}

func (c *Connector) requestOnce(ctx context.Context, method, path string, body []byte, into any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	if body != nil {
		request.Header.Set("Content-Type", "application/cloudevents+json")
	}
	response, err := cmp.Or(c.HTTPClient, http.DefaultClient).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch status := response.StatusCode; {
	case err != nil:
		return err
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return fmt.Errorf("%s: %s", response.Status, text)
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("%w: %s: %s", errRefused, response.Status, text)
	}
	return json.Unmarshal(text, into)
}
