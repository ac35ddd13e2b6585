package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/backstitch-bpm/backstitch/web/ui"
)

type serveCmd struct {
	Listen  string       `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Listen on this address. The default is ${default}."`
	Public  publicFlags  `embed:""`
	Storage storageFlags `embed:""`
	OIDC    oidcFlags    `embed:"" prefix:"oidc-"`
}

func (c *serveCmd) Run(ctx context.Context, out streams) error {
	if err := cmp.Or(c.Public.check(), c.OIDC.check()); err != nil {
		return err
	}
	configure := func(s *server) {
		s.url = c.Public.or(s.url)
		s.Provider = c.OIDC.provider(*s)
	}
	return serve(ctx, out, c.Listen, c.Storage, func(s server) error {
		secret, err := s.Accounts.SetupLink(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintf(out.stdout, "Backstitch is serving at %s\n", s.url)
		if secret != "" {
			fmt.Fprintf(out.stdout, "\nCreate the first admin with this link, which works once and for a day:\n\n  %s\n\n",
				s.url+ui.SetupPath(secret))
		}
		return nil
	}, configure)
}
