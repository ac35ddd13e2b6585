package projection

import (
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// listedValueRunes keeps a row of the list short, whatever its case's values are.
const listedValueRunes = 200

// Listed is what a case's row has of the fields that its definition lists.
type Listed struct {
	Values versioning.Values
	// Provisional are those of them that are a guess, or rest on one.
	Provisional []string
}

// storedListed is [Listed] in the column.
type storedListed struct {
	Values      json.RawMessage `json:"values"`
	Provisional []string        `json:"provisional,omitempty"`
}

// encodeListed is empty if no listed field has a value.
func encodeListed(c *casefile.Case) string {
	keys := c.Process.Definition().Listed
	if len(keys) == 0 || c.IsErased() {
		return ""
	}
	document := c.Run.Document().Part(keys)
	guessed := c.Run.Guesses().Guesswork().Fields
	values := versioning.Values{}
	var provisional []string
	for _, key := range keys {
		if document[key].IsNull() {
			continue
		}
		values[key] = Shortened(document[key])
		if slices.Contains(guessed, key) {
			provisional = append(provisional, key)
		}
	}
	if len(values) == 0 {
		return ""
	}
	text, _ := json.Marshal(storedListed{json.RawMessage(encodeValues(values)), provisional}) // it is all text
	return string(text)
}

// Shortened turns a long value into the beginning of its text.
func Shortened(v versioning.Value) versioning.Value {
	if v.Type() == versioning.File || utf8.RuneCountInString(v.String()) <= listedValueRunes {
		return v
	}
	beginning, _ := versioning.Parse(versioning.Text, fmt.Sprintf("%.*s…", listedValueRunes, v)) // it is short text
	return beginning
}

// DecodeListed reads the listed fields in a case's row.
func DecodeListed(text string) (Listed, error) {
	if text == "" {
		return Listed{Values: versioning.Values{}}, nil
	}
	var stored storedListed
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return Listed{}, err
	}
	values, err := DecodeValues(string(stored.Values))
	return Listed{values, stored.Provisional}, err
}
