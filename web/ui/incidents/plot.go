package incidents

import "fmt"

// plot is a bar chart with a column for each label. It is laid out in
// percentages, so that it fits any width and its text keeps its size.
type plot struct {
	title  string
	labels []string
	series []plotSeries
	// The axis has steps lines above zero, each step higher than the last.
	step, steps int
	suffix      string
}

type plotSeries struct {
	name   string
	points []plotPoint
}

// plotPoint has no text where there is nothing to measure, which is not the same as zero.
type plotPoint struct {
	value float64
	text  string
}

// scaled gives the plot the lowest axis of round, whole steps that holds its values.
func (p plot) scaled(suffix string) plot {
	const mostSteps = 4
	highest := 1.0
	for _, s := range p.series {
		for _, point := range s.points {
			highest = max(highest, point.value)
		}
	}
	for power := 1; p.step == 0; power *= 10 {
		for _, step := range []int{5 * power, 2 * power, power} {
			if float64(step*mostSteps) >= highest {
				p.step = step
			}
		}
	}
	for float64(p.step*p.steps) < highest {
		p.steps++
	}
	p.suffix = suffix
	return p
}

func plotShare(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func (p plot) lineY(i int) string { return plotShare(1 - float64(i)/float64(p.steps)) }

// across returns the place that is some way through a column.
func (p plot) across(column int, way float64) string {
	return plotShare((float64(column) + way) / float64(len(p.labels)))
}

// bar returns the attributes of one series' rectangle in a column. Zero is drawn as a sliver.
func (p plot) bar(series, column int) map[string]any {
	const filled = 0.72
	width := filled / float64(len(p.series))
	height := max(p.series[series].points[column].value/float64(p.step*p.steps), 0.008)
	return map[string]any{
		"x": p.across(column, (1-filled)/2+float64(series)*width), "width": p.across(0, width*0.9),
		"y": plotShare(1 - height), "height": plotShare(height),
	}
}

// isLabelled picks about five columns, counting back from the last.
func (p plot) isLabelled(column int) bool { return (len(p.labels)-1-column)%((len(p.labels)+4)/5) == 0 }
