package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/localserver"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/text/termtext"
)

func serveCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the server", Args: cobra.NoArgs,
		Example: "  commons serve\n  commons serve --config commons.toml",
	}
	s.addFlags(cmd)
	cmd.Flags().StringVar(&s.listen, "listen", "", "listen on this `HOST:PORT` (default "+config.Default().Listen+")")
	cmd.Flags().StringVar(&s.gatewayHTTP, "gateway-http", "", "be a proxy for agents' HTTP on this `HOST:PORT`")
	cmd.Flags().StringVar(&s.gatewayPostgres, "gateway-postgres", "", "take agents' PostgreSQL connections on this `HOST:PORT`")
	pidFile := cmd.Flags().String("pid-file", "", "keep the process's id in this `FILE` while it runs")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, opts, err := s.load(cmd)
		if err != nil {
			return err
		}
		if *pidFile != "" {
			release, err := localserver.WritePID(*pidFile)
			if err != nil {
				return err
			}
			defer release()
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // so a second signal ends the process at once
		srv, err := server.Open(ctx, cfg, opts)
		if err != nil {
			return err
		}
		// With the few MiB that the server keeps, the collector would run all the time.
		// It counts these bytes too, which are never touched and so take no memory.
		ballast := make([]byte, 8<<20)
		defer runtime.KeepAlive(ballast)
		opts.Logger.Info("serving", "url", srv.URL, "data", cfg.Data, "version", server.Version())
		if err := announce(cmd, cfg, srv); err != nil {
			opts.Logger.Warn("cannot write to standard output", "error", err)
		}
		if err := srv.Serve(ctx); err != nil {
			return err
		}
		opts.Logger.Info("stopped")
		return nil
	}
	return cmd
}

func announce(cmd *cobra.Command, cfg config.Config, srv *server.Server) error {
	started := struct {
		URL        string      `json:"url"`
		MetricsURL string      `json:"metrics_url,omitempty"`
		Gateway    api.Gateway `json:"gateway,omitzero"`
		TokenFile  string      `json:"token_file,omitempty"`
		SignInURL  string      `json:"sign_in_url,omitempty"`
	}{URL: srv.URL, MetricsURL: srv.MetricsURL, Gateway: srv.Gateway}
	text := fmt.Sprintf("Commons is at %s\n", srv.URL)
	if srv.MetricsURL != "" {
		text += fmt.Sprintf("Metrics are at %s\n", srv.MetricsURL)
	}
	if srv.Gateway.HTTP != "" {
		text += fmt.Sprintf("The HTTP gateway is at %s\n", srv.Gateway.HTTP)
	}
	if srv.Gateway.Postgres != "" {
		text += fmt.Sprintf("The PostgreSQL gateway is at %s\n", srv.Gateway.Postgres)
	}
	if srv.First {
		started.TokenFile = srv.TokenFile
		if link, err := srv.FirstSignIn(cmd.Context()); err == nil { // else logging in, and commons principal console, lead there too
			started.SignInURL = link.URL(cmp.Or(cfg.PublicURL.URL, srv.URL))
			text += "Open the console with this link, which works once:\n  " + started.SignInURL + "\n"
		}
		text += "Sign in as the first operator, from another terminal:\n" + loginLine(cmp.Or(cfg.PublicURL.URL, srv.URL), srv.TokenFile)
	}
	return show(cmd, started, text)
}

func recoverCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use: "recover [OPERATOR]", Short: "Issue an operator a new token, straight from the data", Args: cobra.MaximumNArgs(1),
		Long:    "Issue a new token to the first operator, or to the one named, and write it to DIR/operator.token.\nOn SQLite, stop the server first.",
		Example: "  commons server recover --data DIR",
	}
	s.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, opts, err := s.load(cmd)
		if err != nil {
			return err
		}
		token, file, err := server.Recover(cmd.Context(), cfg, opts, strings.Join(args, ""))
		if err != nil {
			return err
		}
		return show(cmd, struct {
			api.Token
			TokenFile string `json:"token_file"`
		}{token, file}, fmt.Sprintf("Issued token %d to %s. Once the server is running, sign in:\n%s", token.ID, token.Principal, loginLine(cfg.PublicURL.URL, file)))
	}
	return cmd
}

func keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use: "keygen FILE", Short: "Make the signing key that nodes on PostgreSQL share", Args: cobra.ExactArgs(1),
		Example: "  commons server keygen signing.key",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := server.Keygen(args[0]); err != nil {
				return err
			}
			return show(cmd, struct {
				File string `json:"file"`
			}{args[0]}, fmt.Sprintf("Wrote a signing key. Keep it secret, and start every node with --signing-key %s\n", termtext.Command(args)))
		},
	}
}

// show prints text for people, or v with --json.
func show[T any](cmd *cobra.Command, v T, text string) error {
	if wantsJSON(cmd) {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(v)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}

func loginLine(url, tokenFile string) string {
	words := []string{"commons", "login"}
	if url != "" && url != "http://"+config.Default().Listen {
		words = append(words, url)
	}
	if abs, err := filepath.Abs(tokenFile); err == nil { // the other terminal may be in another folder
		tokenFile = abs
	}
	return "  " + termtext.Command(append(words, "--token-file", tokenFile)) + "\n"
}
