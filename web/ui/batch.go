package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

// shownOutcomes bounds the outcomes that a batch's page spells out. Its list of cases has them all.
const shownOutcomes = 12

// batchView is a batch with the process of its largest group, which gives its keys their titles.
type batchView struct {
	batches.Batch
	titles subject
}

type batchRecord struct {
	batchView
	groups []entry[batches.BatchGroup]
	cases  paged[entry[batches.BatchCase]]
	// only is the result that the list of cases is narrowed to.
	only batches.Result
}

func groupRef(g batches.BatchGroup) cases.Ref {
	return cases.Ref{Definition: g.Definition, DefinitionVersion: g.DefinitionVersion}
}

func (h *handler) showBatches(c echo.Context) error {
	page, err := h.batches.Batches(c.Request().Context(), actor(c), paging(c, "after"))
	if err != nil {
		return err
	}
	list := paged[batchView]{pager: pagerOf(c, "after", page.Next)}
	for _, b := range page.Items {
		titles, err := h.subjectOf(c, groupRef(b.Groups[0]))
		if err != nil {
			return err
		}
		list.items = append(list.items, batchView{b, titles})
	}
	return show(c, batchesPage(list))
}

func (h *handler) loadBatch(c echo.Context) (r batchRecord, err error) {
	ctx := c.Request().Context()
	if r.Batch, err = h.batches.Batch(ctx, actor(c), param(c, "batch")); err != nil {
		return r, err
	}
	groups, err := entries(h, c, "", lists.Page[batches.BatchGroup]{Items: r.Groups[:min(len(r.Groups), shownOutcomes)]}, groupRef)
	if err != nil {
		return r, err
	}
	r.groups, r.titles, r.only = groups.items, groups.items[0].subject, batches.Result(c.QueryParam("result"))
	page, err := h.batches.Cases(ctx, actor(c), r.ID, batches.CaseFilter{Paging: paging(c, "after"), Result: r.only})
	if err != nil {
		return r, err
	}
	r.cases, err = entries(h, c, "after", page, func(bc batches.BatchCase) cases.Ref { return bc.Ref })
	return r, err
}

func (h *handler) showBatch(c echo.Context) error {
	r, err := h.loadBatch(c)
	if err != nil {
		return err
	}
	return show(c, batchPage(r, form{}))
}

func (h *handler) approveBatch(c echo.Context) error {
	batch, err := h.batches.Approve(c.Request().Context(), actor(c), param(c, "batch"), plainLines(posted(c).Get("note")))
	return h.afterBatch(c, batch, err)
}

func (h *handler) rejectBatch(c echo.Context) error {
	batch, err := h.batches.Reject(c.Request().Context(), actor(c), param(c, "batch"), plainLines(posted(c).Get("note")))
	return h.afterBatch(c, batch, err)
}

// previewBatchAgain makes a new batch of the same request, which selects the cases as they are now.
func (h *handler) previewBatchAgain(c echo.Context) error {
	batch, err := h.batches.Batch(c.Request().Context(), actor(c), param(c, "batch"))
	if err == nil {
		batch, err = h.batches.Propose(c.Request().Context(), actor(c), batch.BatchRequest)
	}
	return h.afterBatch(c, batch, err)
}

func (h *handler) afterBatch(c echo.Context, batch batches.Batch, refusal error) error {
	if refusal == nil {
		return redirect(c, batchPath(batch))
	}
	r, err := h.loadBatch(c)
	if err != nil {
		return err
	}
	return refuse(c, refusal, func(f form) templ.Component { return batchPage(r, f) })
}
