package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

type rescueCmd struct {
	Name    string       `arg:"" help:"The user to let back in."`
	Public  publicFlags  `embed:""`
	Storage storageFlags `embed:""`
}

func (c *rescueCmd) Run(ctx context.Context, out streams) error {
	if err := c.Public.check(); err != nil {
		return err
	}
	return c.Storage.withStore(ctx, func(s *store.Store) error {
		service := accounts.New(s)
		name := accounts.UserName(c.Name)
		secret, err := service.Rescue(ctx, name)
		if problem.Is(err, problem.NotFound) {
			return withAdmins(ctx, service, err)
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintf(out.stdout,
			"%s is an enabled admin. This link signs them in, once and within a day, to set a new password:\n\n  %s\n",
			name, c.Public.or("http://127.0.0.1:8080")+ui.SignInPath(secret, ui.UserPath(name)))
		return err
	})
}

// withAdmins helps someone who has forgotten the name too, or opened the wrong store.
func withAdmins(ctx context.Context, service *accounts.Service, refusal error) error {
	users, err := service.Users(ctx)
	if err != nil {
		return err
	}
	var admins []string
	for _, user := range users {
		if user.Role == accounts.Admin {
			admins = append(admins, user.Name)
		}
	}
	if admins == nil {
		return fmt.Errorf("%w, and this store has no admin: check --data or --database-url", refusal)
	}
	return fmt.Errorf("%w; the admins are %s", refusal, strings.Join(admins, ", "))
}
