package codec_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func TestStoredValuesComeBackByteForByte(t *testing.T) {
	schema, err := versioning.NewSchema([]versioning.Field{{Key: "n", Type: versioning.Integer}, {Key: "text", Type: versioning.Text}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, payload := range []string{
		`{"values":{"n":9007199254740993,"text":null}}`,
		`{"values":{"text":"\u003ca\u003e \"b\"\n\\ größer \u2028 🙂"}}`,
		`{"before":{"any":{"b":1.10,"a":1e400,"a":[]}},"after":{"any":"\ud800 \u00e4 \/"}}`,
		`{"values":{"größe \"1\"":true},"note":"why"}`,
		`{"signal":"s","start":{"a":{"x":1.0,"x":2}}}`,
		`{"scope":{"x":{"type":"decimal","text":"1.50"}},"assignment":{"set":{"n":"x"},"types":{"x":"decimal"}}}`,
	} {
		e, err := codec.Decode(schema, "activity.committed", "{}", payload)
		if err != nil {
			t.Fatal(err)
		}
		if _, got, err := codec.Encode(e); err != nil || got != payload {
			t.Errorf("%s: got %s, %v", payload, got, err)
		}
	}
	for payload, want := range map[string]string{
		`{"values":{"text":5}}`: `the field "text" is not a stored text`, `{"values":[]}`: "not an object", `{"values":{"n":1}`: "EOF", `{} x`: "after",
	} {
		_, err := codec.Decode(schema, "activity.committed", "{}", payload)
		if err == nil || errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", payload, err)
		}
	}
}
