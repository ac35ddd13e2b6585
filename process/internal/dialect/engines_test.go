package dialect

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the random conditions")
	trials = flag.Int("trials", 10000, "how many random conditions to try on each real evaluator")
)

const jars = "testdata/target/dependency"

func TestEveryAnswerIsThatOfTheRealEvaluators(t *testing.T) {
	java := []string{"java", "-XX:TieredStopAtLevel=1", "-cp", jars + "/*", "testdata/Evaluate.java"}
	for _, evaluator := range []struct {
		name, dialect, needs string
		command              []string
	}{
		{"Operaton", JUEL, jars, append(java, JUEL)},
		{"Camunda", FEEL, jars, append(java, FEEL)},
		{"feelin", FEEL, "../../../node_modules/feelin", []string{"node", "testdata/evaluate.js"}},
	} {
		t.Run(evaluator.name, func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(evaluator.needs); err != nil {
				t.Skip("install Java, Maven and Node.js, and run make evaluators")
			}
			g := generator{rand.New(rand.NewPCG(*seed, 0)), evaluator.dialect == JUEL}
			all := make([]trial, *trials)
			for i := range all {
				all[i] = g.trial(t)
			}
			compare(t, evaluator.dialect, all, ask(t, evaluator.command, all))
		})
	}
}

// ask returns a real evaluator's answers. One is nil if it fails, or gives no boolean.
func ask(t *testing.T, command []string, all []trial) (answers []*bool) {
	input, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaints
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &answers)
	}
	if err != nil || len(answers) != len(all) {
		t.Fatalf("%d answers to %d trials: %v\n%s", len(answers), len(all), err, &complaints)
	}
	return answers
}

func compare(t *testing.T, dialect string, all []trial, answers []*bool) {
	var answered, declined, wrong int
	for i, tr := range all {
		var got bool
		c, err := Compile(dialect, tr.Source, typeOf)
		if err == nil {
			got, err = c.Test(tr.doc)
		}
		want := answers[i]
		if want != nil {
			answered++
		}
		switch {
		case err != nil && want != nil:
			declined++
		case err == nil && (want == nil || got != *want):
			wrong++
			if wrong <= 20 {
				shown, _ := json.Marshal([]any{tr.Variables, want})
				t.Errorf("%s gives %t; the variables and the real answer are %s", tr.Source, got, shown)
			}
		}
	}
	t.Logf("of %d trials it answers %d; of those we decline %d; %d are wrong", len(all), answered, declined, wrong)
	if answered < len(all)/2 || declined > answered/4 { // declining is always safe, and so would always pass
		t.Error("too few trials have an answer")
	}
}
