package incidents

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

var dashboardPeriods = []kit.Option{
	{Value: "7", Label: "Last 7 days"},
	{Value: "14", Label: "Last 14 days"},
	{Value: "30", Label: "Last 30 days"},
	{Value: "90", Label: "Last 90 days"},
}

type dashboard struct {
	inbox.Dashboard
	causes    []caseview.Entry[inbox.IncidentCause]
	processes []kit.Option
}

func (h *handler) showDashboard(c echo.Context) (err error) {
	var d dashboard
	f := kit.Queried(c)
	f.Set("days", cmp.Or(f.Get("days"), "14"))
	d.Dashboard, err = h.inbox.Dashboard(c.Request().Context(), kit.Actor(c), f.Get("definition"), kit.Number(f.Get("days")))
	if err != nil {
		return err
	}
	commonest := lists.Page[inbox.IncidentCause]{Items: d.Causes}
	causes, err := caseview.Entries(h.load, c, "", commonest, func(cause inbox.IncidentCause) cases.Ref {
		return cases.Ref{Definition: cause.Definition, DefinitionVersion: cause.DefinitionVersion}
	})
	if err != nil {
		return err
	}
	d.causes = causes.Items
	if d.processes, err = h.load.ProcessOptions(c); err != nil {
		return err
	}
	return kit.Show(c, dashboardPage(d, f))
}

// incidentsPathOf leads to a cause's open incidents, or to its resolved ones if none is open.
func incidentsPathOf(cause inbox.IncidentCause) string {
	query := url.Values{"definition": {cause.Definition}, "activity": {cause.Activity}, "code": {cause.Code}, "exact": {"true"}}
	if cause.Open == 0 {
		query.Set("status", cases.IncidentResolved)
	}
	return "/incidents?" + query.Encode()
}

// daily makes a series of one figure for each day that has one.
func (d dashboard) daily(name string, figure func(inbox.Period) (value float64, text string)) plotSeries {
	s := plotSeries{name: name}
	for _, day := range d.Days {
		value, text := figure(day)
		s.points = append(s.points, plotPoint{value, text})
	}
	return s
}

func (d dashboard) plot(title string, series ...plotSeries) plot {
	p := plot{title: title, series: series}
	for _, day := range d.Days {
		p.labels = append(p.labels, day.Start.Format("2 Jan"))
	}
	return p
}

func (d dashboard) incidentsPlot() plot {
	whole := func(n int) (float64, string) { return float64(n), strconv.Itoa(n) }
	return d.plot("Incidents",
		d.daily("Opened", func(p inbox.Period) (float64, string) { return whole(p.Opened) }),
		d.daily("Resolved", func(p inbox.Period) (float64, string) { return whole(len(p.Recoveries)) }),
	).scaled("")
}

func (d dashboard) recoveryPlot() plot {
	var longest time.Duration
	for _, day := range d.Days {
		longest = max(longest, day.TimeToRecover(50))
	}
	unit, suffix := time.Second, " s"
	switch {
	case longest > 72*time.Hour:
		unit, suffix = 24*time.Hour, " d"
	case longest > 3*time.Hour:
		unit, suffix = time.Hour, " h"
	case longest > 3*time.Minute:
		unit, suffix = time.Minute, " min"
	}
	return d.plot("Time to recover", d.daily("Median", func(p inbox.Period) (float64, string) {
		return float64(p.TimeToRecover(50)) / float64(unit), recoveryText(p, 50)
	})).scaled(suffix)
}

func (d dashboard) keptPlot() plot {
	p := d.plot(
		"Work kept",
		d.daily("Share kept", func(p inbox.Period) (float64, string) { return 100 * p.WorkKept(), keptText(p) }),
	)
	p.step, p.steps, p.suffix = 25, 4, "%"
	return p
}

// keptText is empty if no plan redid anything.
func keptText(p inbox.Period) string {
	if p.Redone == 0 {
		return ""
	}
	return kit.Percent(p.WorkKept())
}

// recoveryText is empty if no incident was resolved.
func recoveryText(p inbox.Period, percentile int) string {
	if len(p.Recoveries) == 0 {
		return ""
	}
	return atMost(p.TimeToRecover(percentile))
}

// atMost writes a time in its two largest units. It rounds up, so that "within" is true of it.
func atMost(d time.Duration) string {
	units := []struct {
		size time.Duration
		name string
	}{{time.Second, "s"}, {time.Minute, "min"}, {time.Hour, "h"}, {24 * time.Hour, "d"}}
	for i := 1; ; i++ {
		small, large := units[i-1], units[i]
		d = (d + small.size - 1).Truncate(small.size)
		if i+1 < len(units) && d >= units[i+1].size {
			continue
		}
		switch whole, rest := d/large.size, d%large.size/small.size; {
		case whole == 0:
			return fmt.Sprintf("%d %s", rest, small.name)
		case rest == 0:
			return fmt.Sprintf("%d %s", whole, large.name)
		default:
			return fmt.Sprintf("%d %s %d %s", whole, large.name, rest, small.name)
		}
	}
}
