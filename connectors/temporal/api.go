package temporal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const requestTimeout = 30 * time.Second

// answer is Backstitch's answer to an event.
type answer struct {
	Case      string `json:"case"`
	Action    string `json:"action"`
	Execution int    `json:"execution"`
	EffectKey string `json:"effect_key"`
	Outputs   fields `json:"outputs"`
	Failure   *struct {
		Code   string `json:"code"`
		Reason string `json:"reason"`
	} `json:"failure"`
	Note string `json:"note"`
}

// refusal is an answer that sending the request again would not change.
type refusal struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (r *refusal) Error() string { return "refused by Backstitch: " + r.Detail }

func isRefusal(err error) bool {
	_, is := errors.AsType[*refusal](err)
	return is
}

// caseRecord is Backstitch's record of a case.
type caseRecord struct {
	ID                string `json:"id"`
	Key               string `json:"key"`
	DefinitionVersion int    `json:"definition_version"`
	// Resume is nil unless the case is resuming.
	Resume *struct {
		Plan  int    `json:"plan"`
		Start fields `json:"start"`
	} `json:"resume"`
}

// execution is Backstitch's record of one call.
type execution struct {
	Number       int             `json:"id"`
	EngineID     string          `json:"engine_execution"`
	Activity     string          `json:"activity"`
	Item         string          `json:"item"`
	State        string          `json:"state"`
	Arguments    json.RawMessage `json:"arguments"`
	Outputs      fields          `json:"outputs"`
	Corrections  fields          `json:"corrections"`
	SentBackBy   int             `json:"sent_back_by"`
	Compensation struct {
		Result  string `json:"result"`
		Attempt int    `json:"attempt"`
	} `json:"compensation"`
}

// definition is what the connector needs of a case's definition.
type definition struct {
	Fields []struct {
		Key     string `json:"key"`
		Formula string `json:"formula"`
	} `json:"fields"`
	Activities []struct {
		Key         string `json:"key"`
		Effect      string `json:"effect"`
		Compensates string `json:"compensates"`
	} `json:"activities"`
}

// describes says whether the definition has an activity, and whether that acts on the outside world.
func (d definition) describes(activity string) (isDefined, hasEffect bool) {
	for _, a := range d.Activities {
		if a.Key == activity {
			return true, cmp.Or(a.Effect, "none") != "none" || a.Compensates != ""
		}
	}
	return false, false
}

// post delivers an event about the case with the given key. The id must be unique among all cases.
func (c *Connector) post(ctx context.Context, key, eventType, id string, data eventData) (answer, error) {
	data.Definition = c.Definition
	body, err := json.Marshal(map[string]any{
		"specversion": "1.0",
		"id":          id,
		"source":      "temporal",
		"type":        "backstitch." + eventType,
		"subject":     key,
		"data":        data,
	})
	if err != nil {
		return answer{}, err
	}
	var a answer
	err = c.request(ctx, http.MethodPost, "/events", body, &a)
	return a, err
}

func (c *Connector) getCase(ctx context.Context, caseID string) (caseRecord, error) {
	return get[caseRecord](ctx, c, "/cases/"+caseID)
}

func (c *Connector) getExecution(ctx context.Context, caseID string, number int) (execution, error) {
	return get[execution](ctx, c, fmt.Sprintf("/cases/%s/executions/%d", caseID, number))
}

func (c *Connector) getDefinition(ctx context.Context, of caseRecord) (definition, error) {
	return get[definition](ctx, c, fmt.Sprintf("/definitions/%s?version=%d", url.PathEscape(c.Definition), of.DefinitionVersion))
}

func get[T any](ctx context.Context, c *Connector, path string) (T, error) {
	var found T
	err := c.request(ctx, http.MethodGet, path, nil, &found)
	return found, err
}

// list reads every page of a list.
func list[T any](ctx context.Context, c *Connector, path string, query url.Values) ([]T, error) {
	var all []T
	for {
		page, err := get[struct {
			Items []T    `json:"items"`
			Next  string `json:"next"`
		}](ctx, c, path+"?"+query.Encode())
		all = append(all, page.Items...)
		if err != nil || page.Next == "" {
			return all, err
		}
		query.Set("after", page.Next)
	}
}

// request tries once. Temporal repeats an activity that fails of it, and Backstitch a delivery.
func (c *Connector) request(ctx context.Context, method, path string, body []byte, into any) error {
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
		return fmt.Errorf("reaching Backstitch: %w", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("reading Backstitch's answer: %w", err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return json.Unmarshal(text, into)
	}
	// Anything else, such as an expired token or a proxy's error page, is an outage: someone will mend it.
	isAboutTheRequest := response.StatusCode == http.StatusConflict || response.StatusCode == http.StatusUnprocessableEntity
	var refused refusal
	if isAboutTheRequest && json.Unmarshal(text, &refused) == nil && refused.Code != "not_ready" {
		return &refused
	}
	return fmt.Errorf("the answer of Backstitch is %s: %.1000s", response.Status, text)
}

// persist repeats a request until it is answered or refused, or the context ends. It is for
// the report of something that has been done, where nothing else would send it again.
func persist(ctx context.Context, request func() error) error {
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, 5*time.Second) {
		err := request()
		if err == nil || isRefusal(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(delay):
		}
	}
}
