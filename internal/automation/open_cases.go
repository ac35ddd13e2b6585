package automation

import (
	"context"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const openCasesPerQuery = 500

// walk says which open cases to visit, and what to do with them.
type walk struct {
	definition string
	// after is the id behind which it begins.
	after string
	// wanted, if set, leaves cases out before their documents are read.
	wanted func(store.OpenCase) bool
	visit  func(store.OpenCase, versioning.Values) error
	// pageDone, if set, gets the last id of each page once all of the page is visited.
	pageDone func(last string) error
}

// eachOpenCase visits open cases in the order of their ids, with copies of their documents.
func (s *Service) eachOpenCase(ctx context.Context, w walk) error {
	after := w.after
	for {
		page, err := s.store.Cases.ListOpen(ctx, w.definition, after, openCasesPerQuery)
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].CaseID
		if w.wanted != nil {
			page = slices.DeleteFunc(page, func(c store.OpenCase) bool { return !w.wanted(c) })
		}
		if err := s.fillDocuments(ctx, page); err != nil {
			return err
		}
		for _, c := range page {
			doc, err := projection.DecodeValues(*c.Fields)
			if err != nil {
				return err
			}
			if err := w.visit(c, doc); err != nil {
				return err
			}
		}
		if w.pageDone != nil {
			if err := w.pageDone(after); err != nil {
				return err
			}
		}
	}
}

// fillDocuments loads each case that has no current copy of its document, and leaves a copy for the next time.
func (s *Service) fillDocuments(ctx context.Context, page []store.OpenCase) error {
	var made []store.Document
	for i := range page {
		if page[i].Fields != nil {
			continue
		}
		copied, err := caselog.Read(ctx, s.log, page[i].CaseID, func(c *casefile.Case) (store.Document, error) {
			return projection.DocumentCopy(c), nil
		})
		if err != nil {
			return err
		}
		page[i].Fields = &copied.Fields
		made = append(made, copied)
	}
	return s.store.Cases.KeepDocuments(ctx, made)
}
