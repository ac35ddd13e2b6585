package caseview

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// IsStuck reports whether the server opened the incident because control could not go on.
func IsStuck(in cases.IncidentSummary) bool {
	return in.ByServer && in.Activity == nil && in.Code != string(casefile.InputsChanged)
}

// IncidentTitle heads an incident.
func (s Subject) IncidentTitle(in cases.IncidentSummary) string {
	if IsStuck(in) {
		return "The case cannot go on"
	}
	if in.Activity == nil {
		return "A problem was reported"
	}
	return "Problem with " + s.TitleFor(*in.Activity, in.Item)
}

// ReportOf reads the controls of [ReportFields].
func ReportOf(f kit.Form) cases.Report {
	return cases.Report{Reason: kit.PlainLines(f.Get("reason")), Suspects: f.Values["suspects"]}
}
