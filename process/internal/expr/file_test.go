package expr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

func TestFiles(t *testing.T) {
	doc := versioning.Values{}
	add := func(key string, typ versioning.Type, digit string) {
		const format = `{"id":%q,"name":"scan.pdf","size":3,"media_type":"application/pdf","sha256":%q}`
		doc[key], _ = versioning.Parse(typ, fmt.Sprintf(format, key, strings.Repeat(digit, 64)))
	}
	add("scan", versioning.File, "1")
	add("again", versioning.File, "1")
	add("second", versioning.File, "2")
	add("forged", versioning.JSON, "3")
	compile := func(source string) *Expression {
		x, err := Compile(source, Names{TypeOf: func(name string) (versioning.Type, bool) { return doc[name].Type(), true }})
		if err != nil {
			t.Fatal(err)
		}
		return x
	}

	for _, source := range []string{`scan.size == 3 && scan.name == "scan.pdf"`, `scan == again`, `scan != second`} {
		if !compile(source).Holds(doc) {
			t.Errorf("%s does not hold", source)
		}
	}
	if got := compile(`scan.size > 5 ? scan : second`).Value(doc, versioning.File); got != doc["second"] {
		t.Errorf("a file was passed on as %v", got)
	}
	if got := compile(`forged`).Value(doc, versioning.File); !got.IsNull() {
		t.Errorf("JSON became the file %v", got)
	}
}
