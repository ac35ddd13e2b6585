package caseview

import (
	"context"
	"io"

	"github.com/a-h/templ"

	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/drawing"
)

// Diagram draws the case's version of its process with marks on its activities, and tallies such as "19 of 20 kept". Both are by key.
// The subject must come from a [Loader].
func (s Subject) Diagram(marks map[string]diagram.Mark, tallies map[string]string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		sheets, err := s.catalog.Sheets(ctx, s.Ref.Definition, s.DefinitionVersion)
		if err != nil {
			return err
		}
		figure := drawing.Figure{Process: s.Process, Sheets: sheets, Marks: marks, Tallies: tallies, ValueAt: s.valueAt}
		return drawing.Diagram(figure).Render(ctx, w)
	})
}
