package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

//go:embed foreign_invoice.yaml
var foreignInvoiceDefinition []byte

// ForeignInvoices is the key of the process that [LoadForeignInvoices] stores.
const ForeignInvoices = "foreign_invoice"

const (
	foreignInvoiceCount = 240
	// From this invoice on, the rate of the dollar has its point in the wrong place.
	firstWithWrongRate = 120
	wrongDollarRate    = "9.2"
	// clerks work at once, so that their commands share the syncs of the disk.
	clerks = 12
)

var (
	currencies = []struct{ code, rate string }{{"GBP", "1.17"}, {"CHF", "1.05"}, {"USD", "0.92"}}
	suppliers  = []string{"Maple Row Tools", "Bluefin Freight", "Alpine Optics", "Kestrel Paper", "Northgate Cables"}
)

// LoadForeignInvoices stores ten days of booked invoices. Forty have one wrong exchange rate, and two of those are paid.
func LoadForeignInvoices(ctx context.Context, db *store.Store, admin accounts.Actor) error {
	began := time.Now().AddDate(0, 0, -30)
	setUp := app.New(db, app.Config{Now: func() time.Time { return began }})
	if _, err := setUp.Definitions.Define(ctx, admin, foreignInvoiceDefinition); err != nil {
		return err
	}
	var working sync.WaitGroup
	errs := make([]error, clerks)
	for clerk := range clerks {
		working.Go(func() {
			var clock time.Time
			s := app.New(db, app.Config{Now: func() time.Time { return clock }})
			for n := clerk; n < foreignInvoiceCount && errs[clerk] == nil; n += clerks {
				clock = began.Add(time.Duration(n+1) * time.Hour)
				invoice := story{cases: s.Cases, clock: &clock, worker: accounts.Actor{Name: "payables", Role: accounts.Engine}}
				errs[clerk] = bookForeignInvoice(ctx, &invoice, n)
			}
		})
	}
	working.Wait()
	return errors.Join(errs...)
}

func bookForeignInvoice(ctx context.Context, invoice *story, n int) error {
	currency, isUrgent := currencies[n%len(currencies)], n%20 == 7
	if currency.code == "USD" && n >= firstWithWrongRate {
		currency.rate = wrongDollarRate
	}
	invoice.start(ctx, cases.NewCase{Definition: ForeignInvoices, Key: fmt.Sprint("BILL-", 1001+n), Fields: casefile.Input{
		"supplier": fmt.Appendf(nil, "%q", suppliers[n%len(suppliers)]),
		"currency": fmt.Appendf(nil, "%q", currency.code),
		"amount":   fmt.Append(nil, 100+n*730%4900),
		"urgent":   fmt.Append(nil, isUrgent),
	}})
	invoice.commit(ctx, "convert", `{"fx_rate": `+currency.rate+`}`)
	if isUrgent {
		invoice.commit(ctx, "pay", `{}`)
	}
	invoice.commit(ctx, "post", `{}`)
	return invoice.err
}
