package incidents

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// The plot of the chart, in the units of its viewBox. Its sides match the slider's margins in the stylesheet.
const (
	plotLeft, plotWidth = 36, 456
	plotTop, plotHeight = 10, 140
	// This many lines have a pattern and a name of their own.
	namedLines = 4
)

// askedBeta returns the typed beta, unless only the slider was moved, as happens without JavaScript.
func askedBeta(f kit.Form) string {
	typed := strings.TrimSpace(f.Get("beta"))
	if slid := f.Get("slider"); slid != "" && typed == f.Get("was") && slid != sliderValue(typed) {
		return slid
	}
	return typed
}

func sliderValue(beta string) string {
	f, _ := strconv.ParseFloat(beta, 64) // 0 if it is no number
	return strconv.FormatFloat(math.Round(f*100)/100, 'f', -1, 64)
}

// betaForm holds what was refused, or else the beta in use.
func (d diagnosis) betaForm(f kit.Form) kit.Form {
	beta := string(d.incident.Beta)
	if f.Fault("beta") != "" {
		beta = f.Get("beta")
	}
	return kit.Form{Values: url.Values{"beta": {beta}}, Refusal: f.Refusal}
}

// exactFigures are what the page's script needs to rank a candidate as the server would.
func (d diagnosis) exactFigures(c cases.Candidate) templ.Attributes {
	fraction := func(share float64, whole int) string {
		whole = max(whole, 1)
		return fmt.Sprintf("%.0f/%d", share*float64(whole), whole)
	}
	return templ.Attributes{
		"data-covered":  fraction(c.Reparability, len(d.incident.BadFields)),
		"data-kept":     fraction(c.Reactivity, d.incident.Executions),
		"data-distance": strconv.Itoa(c.Distance),
		"data-feasible": c.Feasible,
	}
}

// scoreChart plots each candidate's score against beta. It only draws, so floats will do.
type scoreChart struct {
	candidates []cases.Candidate
	beta, most float64
}

func (d diagnosis) scoreChart() scoreChart {
	beta, _ := d.incident.Beta.Float64() // the service has checked it
	return scoreChart{d.incident.Candidates, beta, max(3, math.Ceil(beta))}
}

func scoreAt(c cases.Candidate, beta float64) float64 {
	if beta == 0 {
		return c.Reparability
	}
	return (1 + beta*beta) * c.Reparability * c.Reactivity / cmp.Or(beta*beta*c.Reparability+c.Reactivity, 1)
}

func (s scoreChart) x(beta float64) int { return plotLeft + int(math.Round(beta/s.most*plotWidth)) }

func (scoreChart) y(score float64) float64 { return math.Round(10*(plotTop+(1-score)*plotHeight)) / 10 }

// curve takes finer steps near 0, where scores change fastest.
func (s scoreChart) curve(c cases.Candidate) string {
	const steps = 48
	points := make([]string, steps+1)
	for i := range points {
		beta := s.most * math.Pow(float64(i)/steps, 1.5)
		points[i] = fmt.Sprintf("%.1f,%g", plotLeft+beta/s.most*plotWidth, s.y(scoreAt(c, beta)))
	}
	return strings.Join(points, " ")
}

func (s scoreChart) ticks() []float64 { return []float64{0, s.most / 3, s.most * 2 / 3, s.most} }

// leaders says in words which candidate leads where on the chart.
func (s scoreChart) leaders(title func(activity, item string) string) string {
	const steps = 300
	var phrases []string
	var leader cases.Candidate
	for i := 1; i <= steps; i++ {
		beta, best := s.most*(float64(i)-0.5)/steps, s.candidates[0]
		for _, c := range s.candidates {
			if c.Feasible == best.Feasible && scoreAt(c, beta) > scoreAt(best, beta)+1e-12 {
				best = c
			}
		}
		if i == 1 {
			phrases = append(phrases, "“"+title(best.Activity, best.Item)+"” leads at a low β")
		} else if best.Execution != leader.Execution {
			phrases = append(phrases, fmt.Sprintf("“%s” from about %.2f", title(best.Activity, best.Item), s.most*float64(i-1)/steps))
		}
		leader = best
	}
	if len(phrases) == 1 {
		return "“" + title(leader.Activity, leader.Item) + "” leads across the whole chart."
	}
	return strings.Join(phrases, ", then ") + "."
}

func scoreText(score float64) string { return fmt.Sprintf("%.3f", math.Round(score*1000)/1000) }
