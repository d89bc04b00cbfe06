package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.org/commons/client"
	"example.org/commons/internal/cli/demo"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/text/termtext"
)

func demoCommand() *cobra.Command {
	cfg := config.Default()
	cfg.Gateway.HTTP = "127.0.0.1:0"
	cmd := &cobra.Command{
		Use: "demo", Short: "Look around a throwaway server with a scripted fleet", Args: cobra.NoArgs,
		Example: "  commons server demo",
	}
	cmd.Flags().StringVar(&cfg.Listen, "listen", "127.0.0.1:0", "listen on this `HOST:PORT`, where port 0 is any that is free")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cfg.Data, err = os.MkdirTemp("", "commons-demo-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(cfg.Data)) }()
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		clock, log := demo.NewClock(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		srv, err := server.Open(ctx, cfg, server.Options{Logger: log, Clock: clock, Demo: true})
		if err != nil {
			return err
		}
		served := make(chan error)
		go func() {
			err := srv.Serve(ctx)
			stop()
			served <- err
		}()
		if err = play(ctx, cmd, srv, clock); ctx.Err() != nil {
			err = nil // the visitor has left
		}
		stop()
		return errors.Join(err, <-served)
	}
	return cmd
}

func play(ctx context.Context, cmd *cobra.Command, srv *server.Server, clock *demo.Clock) error {
	saved, err := os.ReadFile(srv.TokenFile)
	if err != nil {
		return err
	}
	operator := client.New(srv.URL, strings.TrimSpace(string(saved)))
	fleet, err := demo.Start(ctx, operator, clock)
	if err != nil {
		return err
	}
	link, err := srv.FirstSignIn(ctx)
	if err != nil {
		return err
	}
	started := struct {
		URL       string `json:"url"`
		SignInURL string `json:"sign_in_url"`
		TokenFile string `json:"token_file"`
	}{srv.URL, link.URL(srv.URL), srv.TokenFile}
	err = show(cmd, started, fmt.Sprintf("A scripted fleet is at work, and proposal %d waits for you. Open:\n\n  %s\n\n"+
		"The link works once. For another:\n  COMMONS_URL=%s COMMONS_TOKEN=$(cat %s) commons principal console\n\n"+
		"Proposal %d shows a veto that stopped an agent's writes at the gateway.\n"+
		"No model runs and no command is run. Ctrl-C ends the demo and deletes its data.\n",
		fleet.Waiting, started.SignInURL, srv.URL, termtext.Command([]string{srv.TokenFile}), fleet.Vetoed))
	if err == nil {
		fleet.Run(ctx)
	}
	return err
}
