// Commons is a board where agents talk, own shared resources, propose risky
// plans, and hold or veto each other's. This one program is the server, the
// command line and the enforcement point.
package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"example.org/commons/internal/agent/runner"
	"example.org/commons/internal/cli"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/storage/ledger"
)

func main() {
	runner.Assist(os.Args[1:])
	os.Exit(cli.Main(context.Background(), os.Args[1:], local()))
}

func local() cli.Local {
	return cli.Local{
		Serve: serveCommand,
		Server: func() []*cobra.Command {
			return []*cobra.Command{
				backupCommand(), restoreCommand(), afterRestoreCommand(), moveCommand(), recoverCommand(), keygenCommand(), demoCommand(), benchCommand(),
			}
		},
		VerifyData: verifyData,
		Version:    server.Version(),
	}
}

func verifyData(ctx context.Context, dataDir, database string, saved []byte, progress func(done, total int64)) (ledger.Report, error) {
	cfg := config.Default()
	cfg.Data, cfg.Database, cfg.SigningKey = cmp.Or(dataDir, cfg.Data), cmp.Or(database, os.Getenv(envDatabase)), os.Getenv(envSigningKey)
	return server.Verify(ctx, cfg, saved, progress)
}
