package cli

import (
	"context"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Stages gives a function that tells of work in several stages, once it has taken a second.
func Stages(cmd *cobra.Command) func(stage string, done, total int64) {
	began, stages := time.Now(), map[string]func(done, total int64){}
	return func(stage string, done, total int64) {
		if time.Since(began) < time.Second {
			return
		}
		if stages[stage] == nil {
			stages[stage] = progress(cmd, stage)
		}
		stages[stage](done, total)
	}
}

// UntilSignal gives a context that Ctrl-C ends, for a command that must clean up after itself.
func UntilSignal(cmd *cobra.Command) (context.Context, context.CancelFunc) { return untilSignal(cmd) }

// DownloadBackup streams a backup from the server that the command acts on.
func DownloadBackup(ctx context.Context, cmd *cobra.Command, w io.Writer) error {
	c, err := connect(cmd)
	if err != nil {
		return err
	}
	stream, err := client.Download(ctx, c, api.Backup, api.None{})
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	if _, err := io.Copy(w, stream); err != nil {
		return api.Errorf(api.CodeUnavailable, "the backup broke off: %v", err).WithHint("If the fault is the server's, its output says why.")
	}
	return nil
}

// WriteWhole puts a file at path once it is complete and has passed check, and tells how much is written.
func WriteWhole(cmd *cobra.Command, path string, write func(io.Writer) error, check func(path string) error) error {
	return writeWhole(path, func(w io.Writer) error { return write(&metered{Writer: w, cmd: cmd, told: time.Now()}) }, check)
}

type metered struct {
	io.Writer
	cmd   *cobra.Command
	bytes uint64
	told  time.Time
}

func (m *metered) Write(p []byte) (int, error) {
	if m.bytes += uint64(len(p)); time.Since(m.told) >= 2*time.Second {
		m.told = time.Now()
		notef(m.cmd, "Written %s", humanize.IBytes(m.bytes))
	}
	return m.Writer.Write(p)
}
