package bpmn

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
)

func TestRefusals(t *testing.T) {
	whole := model("\n" + tasks)
	for source, want := range map[string]string{
		"":                    "line 1: this is not BPMN",
		"\n<html/>":           "line 2: this is not BPMN 2.0",
		whole[:len(whole)-30]: "line 3: the file ends before",
		whole + "\n" + whole:  "line 4: a second XML document",
		model(""):             "line 1: the file has no process with an activity",
		`<!DOCTYPE d [<!ENTITY x "y">]>` + model(`<task id="a" name="&x;"/>`): "entities are never expanded",
		model(strings.Repeat("<subProcess>", 70)):                             "64 levels",
	} {
		if _, err := Read([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

func TestProcessIDThatCannotBeAKey(t *testing.T) {
	i := imported(t, strings.Replace(model(tasks, "s a b e"), `id="p"`, `id="sales/orders"`, 1), Overlay{})
	if i.Definition().Key != "sales_orders" || i.Warnings[0].Line != 2 {
		t.Errorf("got %q and %v", i.Definition().Key, i.Warnings)
	}
}

// FuzzImport expects whatever can be read to import, or else to be over a limit.
func FuzzImport(f *testing.F) {
	for _, test := range structures {
		f.Add(test.source)
	}
	f.Add(drawnTrip)
	for _, test := range slices.Concat(completeSets, incompleteSets) {
		f.Add(model(test.contents))
	}
	for _, test := range eventTests {
		f.Add(test.source)
	}
	for condition := range conditions {
		f.Add(condition.model())
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, err := Read([]byte(source))
		if err != nil {
			if findings, ok := errors.AsType[process.Findings](err); !ok || findings[0].Line < 1 {
				t.Fatalf("%v has no line", err)
			}
			return
		}
		for _, key := range file.Keys() {
			mustImport(t, file, key)
		}
	})
}

func mustImport(t *testing.T, file *File, key string) {
	t.Helper()
	i, err := file.Import(key, Overlay{})
	if findings, refused := errors.AsType[process.Findings](err); refused && findings[0].Code == codeLimit {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, i.Definition())
	enact.NewRun(i.Process, nil, false).Offers()

	sheets, err := file.Sheets(key)
	if err != nil {
		t.Fatal(err)
	}
	drawn := map[string]bool{}
	for _, sheet := range sheets {
		for _, shape := range sheet.Shapes {
			drawn[shape.Key] = true
		}
	}
	for _, a := range i.Definition().Activities {
		if !drawn[a.Key] && !a.Event {
			t.Fatalf("the activity %q is on no sheet", a.Key)
		}
	}
}
