package logs_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/logs"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func TestLoggedErrorsKeepTheirCauseAndLoseTheirValues(t *testing.T) {
	_, notANumber := strconv.Atoi("secret")
	var order struct{ Count int }
	refusal := func(value string) error { return problem.New(problem.InvalidValue, "%s is too much", value) }

	for want, logged := range map[string]any{
		"dial tcp: connection refused":              errors.New("dial tcp: connection refused"),
		"strconv.Atoi: parsing […]: invalid syntax": notANumber,
		"bad input: […] (SQLSTATE 22P02)":           errors.New(`bad input: "a "secret" b" (SQLSTATE 22P02)`),
		"cut short: […]":                            errors.New(`cut short: "secr`),
		"as text: […]":                              `as text: "secret"`,
		"JSON of the wrong type for Count":          json.Unmarshal([]byte(`{"Count": 12.5}`), &order),
		"case 7: refused with invalid_value\nrefused with invalid_value": errors.Join(
			fmt.Errorf("case 7: %w", refusal("1300")), refusal("1400")),
	} {
		var out strings.Builder
		logs.New(&out, true, slog.LevelInfo).Error("failed", "error", logged)
		var line struct{ Error string }
		if err := json.Unmarshal([]byte(out.String()), &line); err != nil || line.Error != want {
			t.Errorf("logged %s, want the error %q", &out, want)
		}
	}
}
