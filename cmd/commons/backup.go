package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/internal/cli"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

// onData makes a command that opens the data, and can clean up after Ctrl-C.
func onData(cmd *cobra.Command, run func(cfg config.Config, opts server.Options, args []string) error) *cobra.Command {
	var s settings
	s.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, opts, err := s.load(cmd)
		if err != nil {
			return err
		}
		ctx, stop := cli.UntilSignal(cmd)
		defer stop()
		cmd.SetContext(ctx)
		return run(cfg, opts, args)
	}
	return cmd
}

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Save everything but the signing key, while serving", Args: cobra.ExactArgs(1),
		Long: "Save a backup, from the server as an operator, or straight from the data with --data, --database or --config.\n" +
			"FILE is replaced only once the new backup has been unpacked and verified.",
		Example: "  commons server backup commons.zip\n  commons server backup commons.zip --data DIR",
	}
	return onData(cmd, func(cfg config.Config, _ server.Options, args []string) error {
		if args[0] == "-" {
			return cli.UsageError("name a file, since a backup is read back to verify it")
		}
		if err := server.MayHoldBackup(args[0]); err != nil {
			return err
		}
		var copied server.Copied
		var earlier string
		err := cli.WriteWhole(cmd, args[0], func(w io.Writer) error {
			if slices.ContainsFunc([]string{"data", "database", "config"}, cmd.Flags().Changed) {
				return server.Backup(cmd.Context(), cfg, w)
			}
			return cli.DownloadBackup(cmd.Context(), cmd, w)
		}, func(path string) (err error) {
			if copied, err = server.CheckBackup(cmd.Context(), path, cli.Stages(cmd)); err != nil {
				return fmt.Errorf("the new backup was not kept; if it came from a server, that server's output may say why: %w", err)
			}
			earlier, err = server.KeepEarlierBackup(args[0], copied.Lost)
			return err
		})
		if err != nil {
			return err
		}
		text := fmt.Sprintf("Saved %s. %s\nThe signing key is not in it: keep a copy of that apart.\n", termtext.Command(args), verified(copied))
		if err := show(cmd, copied, text+listLost(copied.Lost)); err != nil || len(copied.Lost) == 0 {
			return err
		}
		advice := "Upload the same content again to mend a file, or erase it"
		if earlier != "" {
			advice = fmt.Sprintf("The earlier backup has some of them, and is kept as %s. %s", termtext.Command([]string{earlier}), advice)
		}
		return cli.Failed(fmt.Errorf("the backup was saved without %s. %s", words.Count(len(copied.Lost), "damaged or missing file"), advice))
	})
}

func listLost(lost []server.LostFile) string {
	var text strings.Builder
	for _, f := range lost {
		fmt.Fprintf(&text, "Not in the backup, as it was damaged or missing: file %d, %q", f.ID, f.Name)
		if f.Post != 0 {
			fmt.Fprintf(&text, ", on post %d", f.Post)
		}
		text.WriteString(".\n")
	}
	return text.String()
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Make a new data folder or database from a backup", Args: cobra.ExactArgs(1),
		Long:    "Restore a backup. Leases end, approvals are void, and agents are frozen until an operator has repeated the stops that were lost.",
		Example: "  commons server restore commons.zip --data DIR",
	}
	return onData(cmd, func(cfg config.Config, opts server.Options, args []string) error {
		r, err := server.Restore(cmd.Context(), cfg, opts, args[0], cli.Stages(cmd))
		if err != nil {
			return err
		}
		return showRestored(cmd, r)
	})
}

func afterRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "after-restore", Short: "Make data safe to serve after pg_restore, a lossy failover or a disk snapshot", Args: cobra.NoArgs,
		Long:    "Do what commons server restore does to data that has gone back in time by other means. Run it before any node serves that data.",
		Example: "  commons server after-restore --config commons.toml",
	}
	return onData(cmd, func(cfg config.Config, opts server.Options, _ []string) error {
		r, err := server.AfterRestore(cmd.Context(), cfg, opts, cli.Stages(cmd))
		if err != nil {
			return err
		}
		return showRestored(cmd, r)
	})
}

func moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "move --to URL", Short: "Move a stopped server's data from SQLite to PostgreSQL", Args: cobra.NoArgs,
		Long:    "Copy the data to an empty PostgreSQL database, and the files to S3 if the config file names a bucket.\nTokens, leases and the log go on as they were.",
		Example: "  commons server move --data DIR --to postgres://commons@db.example.org/commons",
	}
	to := cmd.Flags().String("to", "", "the PostgreSQL database's `URL`")
	return onData(cmd, func(cfg config.Config, _ server.Options, _ []string) error {
		if *to == "" {
			return cli.UsageError("missing --to")
		}
		copied, err := server.Move(cmd.Context(), cfg, *to, cli.Stages(cmd))
		if err != nil {
			return err
		}
		return show(cmd, copied, "Moved. "+verified(copied)+"\nServe it with --database and the same signing key. The SQLite file is kept as commons.db.moved.\n")
	})
}

func verified(c server.Copied) string {
	return fmt.Sprintf("Verified: %d rows, %d events, %d files.", c.Rows, c.Log.Size, c.Files)
}

func showRestored(cmd *cobra.Command, r server.Restored) error {
	text := fmt.Sprintf("Restored. %s\nLeases ended: %d. Proposals that now need an operator's approval: %d. Ids go on from %d.\n",
		verified(r.Copied), r.Leases, r.Proposals, r.FirstID)
	text += listLost(r.Lost)
	if r.NewKey != "" {
		text += fmt.Sprintf("No signing key was given, so a new one is in %s. Checkpoints that were saved earlier do not verify with it.\n", termtext.Command([]string{r.NewKey}))
	}
	return show(cmd, struct {
		server.Restored
		Warning string `json:"warning"`
	}{r, r.Warning()}, text+r.Warning()+"\n")
}
