package localserver

import (
	"context"
	"net"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// gatewayFlags turns on each gateway of which the config file says nothing.
func (s Server) gatewayFlags(ctx context.Context) (flags []string) {
	var config struct {
		Gateway struct{ HTTP, Postgres *string }
	}
	text, _ := os.ReadFile(s.Config())                                              // there need be none
	_ = toml.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &config) // the server names a mistake
	if config.Gateway.HTTP == nil {
		flags = append(flags, "--gateway-http", sameOrFree(ctx, s.Gateway.HTTP))
	}
	if config.Gateway.Postgres == nil {
		flags = append(flags, "--gateway-postgres", sameOrFree(ctx, s.Gateway.Postgres))
	}
	return flags
}

// sameOrFree keeps the port of the last start, which open shells name, unless something else has taken it.
func sameOrFree(ctx context.Context, last string) string {
	const anyPort = "127.0.0.1:0"
	colon := strings.LastIndexByte(last, ':')
	if colon < 0 {
		return anyPort
	}
	same := "127.0.0.1" + last[colon:]
	trial, err := new(net.ListenConfig).Listen(ctx, "tcp", same)
	if err != nil || trial.Close() != nil {
		return anyPort
	}
	return same
}
