package cases

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const openCasesPerQuery = 500

// picksCases reports whether a definition's own rules choose among its cases by their fields.
// Its commands then keep a copy of each document. No other definition pays for that.
func picksCases(def process.Definition) bool {
	return slices.ContainsFunc(def.Rules, func(r process.Rule) bool {
		return (r.For != nil && r.For.Definition == def.Key) || r.Trigger.Signal != "" || (r.Trigger.Since != nil && r.Trigger.Since.Signal != "")
	})
}

// eachOpenCase visits the open cases of a definition that come after an id and
// are wanted, and calls pageDone with the last id of each page. Either may be nil.
//
// It reads copies of their documents. Where there is no current copy it loads
// the case, and leaves a copy for the next time.
func (s *Service) eachOpenCase(
	ctx context.Context, definition, after string, wanted func(store.OpenCase) bool,
	visit func(store.OpenCase, versioning.Values) error, pageDone func(last string) error,
) error {
	for {
		page, err := s.store.Cases.ListOpen(ctx, definition, after, openCasesPerQuery)
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].CaseID
		page = slices.DeleteFunc(page, func(c store.OpenCase) bool { return wanted != nil && !wanted(c) })
		if err := s.fillDocuments(ctx, page); err != nil {
			return err
		}
		for _, c := range page {
			doc, err := decodeTyped(*c.Fields)
			if err == nil {
				err = visit(c, doc)
			}
			if err != nil {
				return err
			}
		}
		if pageDone != nil {
			if err := pageDone(after); err != nil {
				return err
			}
		}
	}
}

func (s *Service) fillDocuments(ctx context.Context, page []store.OpenCase) error {
	var made []store.Document
	for i := range page {
		if page[i].Fields != nil {
			continue
		}
		copied, err := inspect(ctx, s, page[i].CaseID, func(c *casefile.Case) (store.Document, error) {
			return store.Document{CaseID: c.ID, Seq: c.Seq(), Fields: encodeTyped(c.Run.Document())}, nil
		})
		if err != nil {
			return err
		}
		page[i].Fields, made = &copied.Fields, append(made, copied)
	}
	return s.store.Cases.KeepDocuments(ctx, made)
}

// encodeTyped writes each value with its type, so that it can be read without its definition.
func encodeTyped(values versioning.Values) string {
	typed := make(map[string][2]string, len(values))
	for field, v := range values {
		typed[field] = [2]string{string(v.Type()), v.String()}
	}
	text, _ := json.Marshal(typed) // text cannot fail to marshal
	return string(text)
}

func decodeTyped(text string) (versioning.Values, error) {
	var typed map[string][2]string
	err := json.Unmarshal([]byte(text), &typed)
	values := make(versioning.Values, len(typed))
	for field, v := range typed {
		if err == nil {
			values[field], err = versioning.Parse(versioning.Type(v[0]), v[1])
		}
	}
	return values, err
}
