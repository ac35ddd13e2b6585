package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

type demoCmd struct {
	Listen string `default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Listen on this address. The default is a free port on loopback."`
}

// Run never opens a store that the user has, so a demo cannot touch real data.
func (c *demoCmd) Run(ctx context.Context, out streams) error {
	dir, err := os.MkdirTemp("", "backstitch-demo-")
	if err != nil {
		return err
	}
	flags := &serveCmd{
		Listen: c.Listen, Storage: storageFlags{Data: dir},
		Limits: limitFlags{ClientTimeout: time.Minute}, Log: logFlags{Level: slog.LevelWarn},
	}
	err = serve(ctx, out, flags, func(s server) error {
		user, err := s.Accounts.CreateUser(ctx, accounts.NewUser{
			Name: "demo", Role: accounts.Admin, Passwordless: true,
		})
		if err != nil {
			return err
		}
		if err := demo.LoadForeignInvoices(ctx, s.Store, user.Actor); err != nil {
			return err
		}
		if err := demo.LoadOrders(ctx, s.Store, user.Actor); err != nil {
			return err
		}
		if err := demo.LoadPrecedents(ctx, s.Store, user.Actor); err != nil {
			return err
		}
		if err := demo.LoadConference(ctx, s.Store, user.Actor); err != nil {
			return err
		}
		invoice, err := demo.LoadInvoice(ctx, s.Store, user.Actor)
		if err != nil {
			return err
		}
		trip, err := demo.Load(ctx, s.Services, user.Actor)
		if err != nil {
			return err
		}
		link, errLink := s.Accounts.SignInLink(ctx, user.Name)
		token, errToken := s.Accounts.CreateToken(ctx, "demo-api", accounts.Admin, nil)
		if err := errors.Join(errLink, errToken); err != nil {
			return err
		}
		fmt.Fprintf(out.stdout,
			"A trip has failed: its tickets are sold out. Open this link to recover it:\n\n  %s\n\n"+
				"The link signs you in, once. Then try an invoice with one wrong line of twenty:\n\n  %s\n\n"+
				"Or find the forty invoices with one wrong exchange rate, and mend them in one batch:\n\n  %s\n\n"+
				"The API takes the token %s\n"+
				"Nothing is kept when you stop the demo with Ctrl-C.\n",
			s.url+ui.SignInPath(link, pathOf(trip)), s.url+pathOf(invoice), s.url+"/cases?definition="+demo.ForeignInvoices, token)
		return nil
	})
	return errors.Join(err, os.RemoveAll(dir))
}

func pathOf(in cases.Incident) string { return fmt.Sprintf("/cases/%s/incidents/%d", in.Case, in.ID) }
