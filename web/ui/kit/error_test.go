package kit

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

func TestAnErrorPageSpeaksToAPerson(t *testing.T) {
	for refusal, want := range map[error]string{
		problems.ErrTooSlow: "did not finish in time. Try again shortly. If you were saving",
		problem.New(problem.RequestTimeout, "The request's body did not arrive in time."): "nothing was changed",
	} {
		if got := errorDetail(problems.From(refusal)); !strings.Contains(got, want) || strings.Contains(got, "Idempotency") {
			t.Errorf("%v is shown as %q, want %q", refusal, got, want)
		}
	}
}
