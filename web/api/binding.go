package api

import (
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// The media types of the CloudEvents HTTP binding. Any other is that of a binary event's data.
const (
	eventTypePrefix = "application/cloudevents"
	structuredType  = eventTypePrefix + "+json"
	batchType       = eventTypePrefix + "-batch+json"
)

// isStructured reports whether a Content-Type says that the body has the attributes, whatever the headers repeat.
func isStructured(contentType string) (bool, error) {
	kind, _, _ := strings.Cut(contentType, ";")
	switch kind = strings.ToLower(strings.TrimSpace(kind)); {
	case kind == structuredType, kind == batchType, kind == eventTypePrefix, kind == eventTypePrefix+"-batch":
		return true, nil
	case strings.HasPrefix(kind, eventTypePrefix):
		return false, problem.New(problem.UnsupportedMediaType, "The only event format is JSON: send %s or %s.", structuredType, batchType)
	default:
		return false, nil
	}
}

// binaryEvent reads an event whose attributes are in headers and whose data is the body.
// With an error it still returns what it could read.
func binaryEvent(header func(string) string, body []byte) (e cloudEvent, err error) {
	attribute := func(name string) string {
		text := headerValue(header(name))
		if !utf8.ValidString(text) {
			err = problem.InField(problem.InvalidRequest, strings.TrimPrefix(name, "ce-"),
				"The header %s is not UTF-8. Percent-encode its UTF-8 bytes, or send the event in structured mode.", name)
		}
		return text
	}
	e = cloudEvent{
		SpecVersion: attribute("ce-specversion"), ID: attribute("ce-id"), Source: attribute("ce-source"), Type: attribute("ce-type"),
		Subject: attribute("ce-subject"), Time: attribute("ce-time"), CaseSeq: scalar(attribute("ce-caseseq")), Data: body,
	}
	return e, err
}

var (
	quotedString = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"$`)
	quotedPair   = regexp.MustCompile(`\\(.)`)
)

// headerValue takes off a value's quotes, and then one round of percent-encoding. The SDKs for Go and
// JavaScript encode nothing, so a quote or a % that cannot be such an encoding stands for itself.
func headerValue(text string) string {
	if strings.HasPrefix(text, `"`) && quotedString.MatchString(text) {
		text = quotedPair.ReplaceAllString(text[1:len(text)-1], "$1")
	}
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
