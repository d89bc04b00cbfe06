package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// gatewaySettings differ from the defaults in letting one agent open every connection.
const gatewaySettings = `data = "data"
listen = "127.0.0.1:0"
log.level = "warn"
gateway = { http = "127.0.0.1:0", postgres = "127.0.0.1:0", connections = 1000000 }
`

// gateway is a Commons with one resource, its route, and an agent that holds a lease on it.
type gateway struct {
	binary, dir, url string
	operator         string // a token
	process          *exec.Cmd
	env              map[string]string // the agent's, from commons env
}

// withGateway starts one. route is the flags of commons route set, and input what that reads.
func (o *options) withGateway(ctx context.Context, route []string, input string, measure func(*gateway) ([]figure, error)) (_ []figure, err error) {
	g := &gateway{binary: o.commons}
	if g.dir, err = os.MkdirTemp(o.dir, "gateway"); err != nil {
		return nil, err
	}
	settings := filepath.Join(g.dir, "commons.toml")
	if err := os.WriteFile(settings, []byte(gatewaySettings), 0o600); err != nil {
		return nil, err
	}
	g.process = g.command(ctx, "", "serve", "--json", "--config", settings)
	out, err := g.process.StdoutPipe()
	if err := errors.Join(err, g.process.Start()); err != nil {
		return nil, err
	}
	defer stop(g.process)
	var at struct{ URL string }
	if json.NewDecoder(out).Decode(&at) != nil {
		return nil, errors.New("the server did not start")
	}
	token, err := os.ReadFile(filepath.Join(g.dir, "data", "operator.token"))
	if err != nil {
		return nil, err
	}
	g.url, g.operator = at.URL, strings.TrimSpace(string(token))
	if err := g.prepare(ctx, route, input); err != nil {
		return nil, err
	}
	return measure(g)
}

func (g *gateway) prepare(ctx context.Context, route []string, input string) error {
	if err := g.call(ctx, g.operator, nil, "resource", "create", "site", "--mode", "lease"); err != nil {
		return err
	}
	set := g.command(ctx, g.operator, append([]string{"route", "set", "site"}, route...)...)
	set.Stdin, set.Stderr = strings.NewReader(input), nil
	if out, err := set.CombinedOutput(); err != nil {
		return fmt.Errorf("setting the route: %s", out)
	}
	var agent struct{ Token string }
	if err := g.call(ctx, g.operator, &agent, "principal", "create", "agent", "--add-scopes", "use:site"); err != nil {
		return err
	}
	if err := g.call(ctx, agent.Token, nil, "lease", "take", "--resource", "site", "--ttl", "30m"); err != nil {
		return err
	}
	return g.call(ctx, agent.Token, &g.env, "env")
}

// command keeps the user's own server, token and settings from it.
func (g *gateway) command(ctx context.Context, token string, args ...string) *exec.Cmd {
	cmd := command(ctx, g.binary, args...)
	cmd.Env = []string{"HOME=" + g.dir, "COMMONS_URL=" + g.url, "COMMONS_TOKEN=" + token}
	return cmd
}

func (g *gateway) call(ctx context.Context, token string, result any, args ...string) error {
	out, err := g.command(ctx, token, slices.Concat(args, []string{"--json"})...).Output()
	if err != nil {
		return fmt.Errorf("commons %s: %w: %s", strings.Join(args, " "), err, out)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(out, result)
}

// recorded fails unless the traffic has an item that starts so, which shows that the load took this way.
func (g *gateway) recorded(ctx context.Context, start string) error {
	type item struct{ What string }
	var traffic struct{ Items []item }
	if err := g.call(ctx, g.operator, &traffic, "traffic"); err != nil {
		return err
	}
	if !slices.ContainsFunc(traffic.Items, func(i item) bool { return strings.HasPrefix(i.What, start) }) {
		return fmt.Errorf("no %s is on record", start)
	}
	return nil
}
