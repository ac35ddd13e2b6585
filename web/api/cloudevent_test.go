package api

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func TestTheQuickWayReadsAnEventAsTheSlowWayDoes(t *testing.T) {
	keys := strings.Fields(`id ID Id ſource data data_base64 database64 caseseq case-seq definition definition_version definitionVersion ` +
		`execution outputs Outputs reads will_retry plan other \u0069d`)
	values := append(strings.Fields(`null true 0 -0 7 1.0 1e2 01 99999999999999999999 "" "7" "a" "YQ==" "YQ" "YQ\n==" "\ud800" "\u0000" "\q" [] [1] ["a"] [null]
		["a","b"] {} {"a":1} {"b":null} {"a":1.10,"a":"<"}`), "\"\xff\"", "\"\t\"", `{ "a" : [ 1 ] }`)
	member := rapid.Custom(func(t *rapid.T) string {
		return `"` + rapid.SampledFrom(keys).Draw(t, "key") + `":` + rapid.SampledFrom(values).Draw(t, "value")
	})
	text := rapid.Custom(func(t *rapid.T) string {
		around := rapid.SampledFrom([]string{"", "", "", "", "", " ", "\uFEFF", "{}"})
		return around.Draw(t, "before") + "{" + strings.Join(rapid.SliceOfN(member, 0, 3).Draw(t, "members"), ",") + "}" + around.Draw(t, "after")
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(text, 50, 50).Draw(t, "texts") {
			for part, into := range map[string][2]any{"data": {&eventData{}, &eventData{}}, "event": {&cloudEvent{}, &cloudEvent{}}} {
				quick, slow := decodeEvent([]byte(text), into[0], part), decode([]byte(text), into[1], part == "data")
				if (quick == nil) != (slow == nil) || (quick == nil && !reflect.DeepEqual(into[0], into[1])) {
					t.Fatalf("the %s %s gives %+v and %v, not %+v and %v", part, text, into[0], quick, into[1], slow)
				}
			}
		}
	})
}
