// Package definitions is the pages that show, add and import processes.
package definitions

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/automation"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type handler struct {
	automation  *automation.Service
	catalog     *definitions.Catalog
	definitions *definitions.Service
	load        *caseview.Loader
}

// Mount adds the pages.
func Mount(user kit.Routes, s *app.Services) {
	h := &handler{
		automation:  s.Automation,
		catalog:     s.Catalog,
		definitions: s.Definitions,
		load:        caseview.NewLoader(s),
	}

	reader := user.For(accounts.ReadCases)
	reader.Get("/definitions", h.showDefinitions)
	reader.Get("/definitions/:key", h.showDefinition)
	reader.Get("/definitions/:key/firings", h.showFirings)

	admin := user.For(accounts.Administer)
	admin.Post("/definitions", h.uploadDefinition)
	// These keep clear of /definitions/import, which is the page of a definition with that key.
	admin.Get("/definitions/import/bpmn", h.showImport)
	admin.Post("/definitions/import/bpmn", h.importFile)
	admin.Get("/definitions/:key/overlay", h.showOverlay)
	admin.Post("/definitions/:key/overlay", h.saveOverlay)
}
