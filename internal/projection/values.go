package projection

import (
	"encoding/json"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// encodeValues writes each value with its type, so that it can be read without its definition.
func encodeValues(values versioning.Values) string {
	typed := make(map[string][2]string, len(values))
	for field, v := range values {
		typed[field] = [2]string{string(v.Type()), v.String()}
	}
	text, _ := json.Marshal(typed) // text cannot fail to marshal
	return string(text)
}

// DecodeValues reads the values in the row of a document or a precedent.
func DecodeValues(text string) (versioning.Values, error) {
	var typed map[string][2]string
	if err := json.Unmarshal([]byte(text), &typed); err != nil {
		return nil, err
	}
	values := make(versioning.Values, len(typed))
	for field, v := range typed {
		value, err := versioning.Parse(versioning.Type(v[0]), v[1])
		if err != nil {
			return nil, err
		}
		values[field] = value
	}
	return values, nil
}
