package compat

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	fixtures = "testdata/b7e97ff"

	exportFile   = "export.jsonl.gz"
	sqliteFile   = "sqlite.db.gz"
	postgresFile = "postgres.sql.gz"
	tokenFile    = "token.txt"     // of the admin who plays the stories
	shownFile    = "shown.json.gz" // what [site.open] returned
	endsFile     = "ends.json"     // what [site.carryOn] returned
)

// readFixture returns a file's content, unpacked if its name ends in .gz.
func readFixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(fixtures, name))
	must(t, err)
	if !strings.HasSuffix(name, ".gz") {
		return content
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(content))
	must(t, err)
	content, err = io.ReadAll(unpacked)
	must(t, err)
	return content
}

// writeFixture is the reverse of [readFixture].
func writeFixture(t *testing.T, name string, content []byte) {
	t.Helper()
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write(content)
		must(t, err)
		must(t, packer.Close())
		content = packed.Bytes()
	}
	must(t, os.WriteFile(filepath.Join(fixtures, name), content, 0o644))
}

func toJSON(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.MarshalIndent(value, "", "  ")
	must(t, err)
	return append(text, '\n')
}

// fromJSON keeps every digit of a number.
func fromJSON(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&value))
	return value
}

func expectAsRecorded(t *testing.T, fixture string, today any) {
	t.Helper()
	recorded := fromJSON(t, readFixture(t, fixture))
	for _, difference := range differences(fixture, recorded, fromJSON(t, toJSON(t, today))) {
		t.Error(difference)
	}
}

// fieldValues are the keys of the objects that hold a case's values. One more key in those is one more value.
var fieldValues = []string{"fields", "inputs", "outputs"}

// differences lists where today's JSON departs from the release's. An answer may have gained keys since.
func differences(path string, recorded, today any) (found []string) {
	switch recorded := recorded.(type) {
	case map[string]any:
		today, isObject := today.(map[string]any)
		mayGrow := !slices.Contains(fieldValues, filepath.Base(path))
		if !isObject || !mayGrow && len(today) != len(recorded) {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(recorded)) {
			if value, present := today[key]; present {
				found = append(found, differences(path+"/"+key, recorded[key], value)...)
			} else {
				found = append(found, fmt.Sprintf("%s/%s is missing, and was %v", path, key, recorded[key]))
			}
		}
		return found
	case []any:
		today, isList := today.([]any)
		if !isList || len(today) != len(recorded) {
			break
		}
		for i := range recorded {
			found = append(found, differences(fmt.Sprint(path, "/", i), recorded[i], today[i])...)
		}
		return found
	default:
		if recorded == today {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s\n\t is %v\n\twas %v", path, today, recorded)}
}

func TestOnlyANewKeyIsNoDifference(t *testing.T) {
	recorded := fromJSON(t, []byte(`{"next": null, "items": [{"fields": {"fee": 1.10}}]}`))
	for today, want := range map[string]int{
		`{"next": null, "items": [{"fields": {"fee": 1.10}, "new": true}]}`: 0,
		`{"next": null, "items": [{"fields": {"fee": 1.10, "new": true}}]}`: 1,
		`{"next": null, "items": [{"fields": {"fee": 1.1}}]}`:               1,
		`{"next": null, "items": [{"fields": {"fee": 1.10}}, {}]}`:          1,
		`{"next": [], "items": {}}`:                                         2,
		`{"items": [{"fields": {"fee": 1.10}}]}`:                            1,
	} {
		if found := differences("", recorded, fromJSON(t, []byte(today))); len(found) != want {
			t.Errorf("%s: found %q, want %d differences", today, found, want)
		}
	}
}
