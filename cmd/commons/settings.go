package main

import (
	"cmp"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
)

const (
	envDatabase   = "COMMONS_DATABASE"
	envSigningKey = "COMMONS_SIGNING_KEY"
)

// settings are the flags of the commands that open the data.
type settings struct {
	file, data, listen, database, signingKey string
	gatewayHTTP, gatewayPostgres             string
}

func (s *settings) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&s.file, "config", "", "read settings from this TOML `FILE`")
	f.StringVar(&s.data, "data", "", "keep the data in this `DIR` (default "+config.Default().Data+")")
	f.StringVar(&s.database, "database", "", "use PostgreSQL at this `URL`, not SQLite; also "+envDatabase)
	f.StringVar(&s.signingKey, "signing-key", "", "sign the log with the key in this `FILE`; also "+envSigningKey+" (default DIR/signing.key)")
}

// load puts flags over the environment, and that over the file.
func (s *settings) load(cmd *cobra.Command) (cfg config.Config, opts server.Options, err error) {
	cfg = config.Default()
	if s.file != "" {
		if cfg, err = config.Load(s.file); err != nil {
			return cfg, opts, err
		}
	}
	cfg.Data = cmp.Or(s.data, cfg.Data)
	cfg.Listen = cmp.Or(s.listen, cfg.Listen)
	cfg.Gateway.HTTP = cmp.Or(s.gatewayHTTP, cfg.Gateway.HTTP)
	cfg.Gateway.Postgres = cmp.Or(s.gatewayPostgres, cfg.Gateway.Postgres)
	cfg.Database = cmp.Or(s.database, os.Getenv(envDatabase), cfg.Database)
	cfg.SigningKey = cmp.Or(s.signingKey, os.Getenv(envSigningKey), cfg.SigningKey)

	level := &slog.HandlerOptions{Level: cfg.Log.Level.Level}
	opts.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), level))
	if cfg.Log.Format.JSON || wantsJSON(cmd) {
		opts.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), level))
	}
	return cfg, opts, nil
}

func wantsJSON(cmd *cobra.Command) bool {
	on, err := cmd.Flags().GetBool("json")
	return on && err == nil
}
