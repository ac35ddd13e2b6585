package demo

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

var (
	//go:embed invoice_scan.png
	invoiceScan []byte
	// invoiceLines are as they were captured: the cost centre of line 7 is not that of the scan.
	//
	//go:embed invoice_lines.json
	invoiceLines []byte
)

const invoiceLineCount = 20

// LoadInvoice stores the purchase-to-pay example, and one invoice that is matched
// and approved when someone notices a wrong line. It returns that incident.
func LoadInvoice(ctx context.Context, db *store.Store, admin accounts.Actor) (cases.Incident, error) {
	clock := time.Now().Add(-time.Hour)
	s := app.New(db, app.Config{Now: func() time.Time { return clock }})
	def, err := s.Definitions.Define(ctx, admin, examples.PurchaseToPay)
	if err != nil {
		return cases.Incident{}, err
	}
	invoice := story{cases: s.Cases, clock: &clock, worker: accounts.Actor{Name: "payables", Role: accounts.Engine}}
	scan, err := s.Files.Upload(ctx, invoice.worker, files.Upload{Name: "HL-20931.png", Content: bytes.NewReader(invoiceScan)})
	if err != nil {
		return cases.Incident{}, err
	}
	const form = `{"supplier": "Harbour Lane Supplies", "number": "HL-20931",
		"account": "GB33 BUKB 2020 1555 5555 55", "scan": %q, "lines": %s}`
	invoice.start(ctx, cases.NewCase{Definition: def.Key, Key: "INVOICE-1"})
	invoice.commit(ctx, "capture", fmt.Sprintf(form, scan.ID, invoiceLines))
	invoice.worker.Name = "purchasing"
	for line := 1; line <= invoiceLineCount; line++ {
		invoice.commitFor(ctx, "match", strconv.Itoa(line), fmt.Sprintf(`{"lines[%d].po": "PO-%d"}`, line, 4400+line))
	}
	invoice.worker.Name = "controlling"
	if invoice.commit(ctx, "approve", `{"approved": true}`); invoice.err != nil {
		return cases.Incident{}, invoice.err
	}
	invoice.wait(20)
	return s.Cases.Report(ctx, operator, invoice.id, cases.Report{
		Reason: "The drills on line 7 are charged to the office. The scan says Workshop.",
		Code:   "cost_centre.wrong", Suspects: []string{"lines[7].cost_centre"},
	})
}
