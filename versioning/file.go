package versioning

import (
	"encoding/json"
	"regexp"
)

// Attachment is what a value of type file says of its file. The bytes are kept elsewhere.
type Attachment struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	MediaType string `json:"media_type"`
	// SHA256 is the hash of the content, in lower-case hex. Two files are equal if it is.
	SHA256 string `json:"sha256"`
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Attachment returns the file that v names, or false if v is not a file.
func (v Value) Attachment() (Attachment, bool) {
	if v.typ != File {
		return Attachment{}, false
	}
	return readAttachment(v.text)
}

func readAttachment(text string) (Attachment, bool) {
	var a Attachment
	err := json.Unmarshal([]byte(text), &a)
	return a, err == nil && a.ID != "" && a.Size >= 0 && sha256Hex.MatchString(a.SHA256)
}

// normalFile writes a file's object with its five members, in one order.
func normalFile(text string) (string, error) {
	a, ok := readAttachment(text)
	if !ok {
		return "", mustBe("a file that was uploaded", text)
	}
	normal, err := json.Marshal(a)
	return string(normal), err
}

func sameContent(v, w Value) bool {
	a, okA := v.Attachment()
	b, okB := w.Attachment()
	return okA && okB && a.SHA256 == b.SHA256
}
