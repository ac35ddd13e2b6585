package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

type tokenCmd struct {
	Create tokenCreateCmd `cmd:"" help:"Create a token and print it. It cannot be shown again."`
	List   tokenListCmd   `cmd:"" help:"List the tokens, without their secrets."`
	Revoke tokenRevokeCmd `cmd:"" help:"Revoke a token. A running server refuses it within a second."`
}

type tokenCreateCmd struct {
	Name    string        `arg:"" help:"What histories will call the program. A name is never reused."`
	Role    accounts.Role `required:"" enum:"viewer,worker,engine,operator,admin" help:"One of ${enum}."`
	Group   []string      `sep:"none" placeholder:"GROUP" help:"A group whose tasks it may do. Repeat for more."`
	Storage storageFlags  `embed:""`
}

func (c *tokenCreateCmd) Run(ctx context.Context, out streams) error {
	return c.Storage.withStore(ctx, func(s *store.Store) error {
		secret, err := accounts.New(s).CreateToken(ctx, c.Name, c.Role, c.Group)
		if err != nil {
			return err
		}
		for _, group := range c.Group {
			if accounts.GroupsIn(group) != nil {
				fmt.Fprintf(out.stderr, "warning: %q is the name of one group; repeat --group to give several\n", group)
			}
		}
		_, err = fmt.Fprintln(out.stdout, secret)
		return err
	})
}

type tokenListCmd struct {
	Storage storageFlags `embed:""`
}

func (c *tokenListCmd) Run(ctx context.Context, out streams) error {
	return c.Storage.withStore(ctx, func(s *store.Store) error {
		tokens, err := accounts.New(s).Tokens(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(out.stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tROLE\tGROUPS\tCREATED\tSTATUS")
		for _, token := range tokens {
			status := "active"
			if token.Revoked {
				status = "revoked"
			}
			groups := cmp.Or(strings.Join(token.Groups, ","), "-")
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
				token.Name, token.Role, groups, token.CreatedAt.Format(time.RFC3339), status)
		}
		return table.Flush()
	})
}

type tokenRevokeCmd struct {
	Name    string       `arg:"" help:"The token's name."`
	Storage storageFlags `embed:""`
}

func (c *tokenRevokeCmd) Run(ctx context.Context) error {
	return c.Storage.withStore(ctx, func(s *store.Store) error { return accounts.New(s).RevokeToken(ctx, c.Name) })
}
