package typed_test

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/web/internal/typed"
)

func expectReadings(t *testing.T, read func(string) []string, want map[string]string) {
	t.Helper()
	for text, readings := range want {
		if got := strings.Join(read(text), " or "); got != readings {
			t.Errorf("%q: got %q, want %q", text, got, readings)
		}
	}
}

func TestDecimal(t *testing.T) {
	expectReadings(t, typed.Decimal, map[string]string{
		"1300": "1300", "1300.50": "1300.50", "1,300.50": "1300.50", "1.300,50": "1300.50", "1 300,5": "1300.5",
		"1'300": "1300", "1’300.05": "1300.05", " 1\u00a0300 , 5\u202f": "1300.5", "\u2212 5,25": "-5.25", "+7": "7",
		"1,300,000": "1300000", "1.300.000": "1300000", "12,34,567.8": "1234567.8", ",5": "0.5", "5.": "5",
		"0.125": "0.125", "0,125": "0.125", "1300,125": "1300.125", "1 300,125": "1300.125", "1,30": "1.30",
		"12,345,678,901,234,567,890.10": "12345678901234567890.10",

		"1,300": "1300 or 1.300", "1.300": "1300 or 1.300", "-999,999": "-999999 or -999.999",

		"": "", "-": "", ".": "", "1,30,0": "", "13 00": "", "1.2.3": "", "1,300.5,0": "", "1 300,000.5": "",
		"1_300": "", "5-3": "", "--5": "", "$5": "", "a lot": "",
	})
}

func TestInteger(t *testing.T) {
	expectReadings(t, typed.Integer, map[string]string{"1,300": "1300", "1.000": "1000", "1 300": "1300", "1,5": "1.5", "x": ""})
}

func TestDate(t *testing.T) {
	expectReadings(t, typed.Date, map[string]string{
		"2027-03-01": "2027-03-01", "2027/3/1": "2027-03-01", " 1\u00a0March  2027 ": "2027-03-01", "mar 1, 2027": "2027-03-01",
		"1st of August 2027": "2027-08-01", "1-SEPT-2027": "2027-09-01", "1. September 2027": "2027-09-01",
		"25.12.2027": "2027-12-25", "12/25/2027": "2027-12-25", "04/04/2027": "2027-04-04",

		"03/04/2027": "2027-04-03 or 2027-03-04", "3.4.2027": "2027-04-03 or 2027-03-04",

		"03/04/27": "", "29.02.2027": "", "2027-25-12": "", "March 2027": "", "tomorrow": "", "": "",
	})
}
