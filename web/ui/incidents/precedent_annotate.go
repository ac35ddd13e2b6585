package incidents

import (
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// annotate saves a precedent's annotation, and retires it or brings it back if that button was pressed.
func (h *handler) annotate(c echo.Context) error {
	ctx, f := c.Request().Context(), kit.Posted(c)
	id, n := caseview.Numbered(c)
	stored, err := h.inbox.Precedent(ctx, kit.Actor(c), id, n)
	if err == nil {
		err = f.Merge(annotationValues(stored), func(string) string { return "The annotation by " + stored.AnnotatedBy })
	}
	if err != nil {
		return h.refuseIncident(c, err)
	}

	change := inbox.Annotation{Replaces: &stored.Annotation}
	if f.Differs("annotation", annotationValues(stored)) {
		change.Annotation = new(kit.PlainLines(f.Get("annotation")))
	}
	if retire, err := strconv.ParseBool(f.Get("retired")); err == nil {
		change.Retired = &retire
	}
	if _, err := h.inbox.Annotate(ctx, kit.Actor(c), id, n, change); err != nil {
		return h.refuseIncident(c, err)
	}
	kit.Flash(c, "%s", annotationFlash(change))
	return kit.Redirect(c, caseview.Subject{Ref: stored.Ref}.PathTo("incidents", n))
}

func annotationValues(p inbox.Precedent) url.Values { return url.Values{"annotation": {p.Annotation}} }

// annotationForm is the form that was refused, or else one of the stored annotation.
func annotationForm(p inbox.Precedent, f kit.Form) kit.Form {
	if f.Refusal != nil && f.Has("annotation") {
		return f
	}
	return kit.Stored(annotationValues(p))
}

func annotationFlash(change inbox.Annotation) string {
	switch {
	case change.Retired != nil && *change.Retired:
		return "This precedent is retired, and is offered no more."
	case change.Retired != nil:
		return "This precedent is offered again."
	case change.Annotation != nil:
		return "The annotation was saved."
	default:
		return "You changed nothing, so the annotation stays as it is."
	}
}
