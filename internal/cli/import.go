package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/cli/importfile"
)

func importCommand() *cobra.Command {
	var path string
	cmd := command("import FILE", "Bring in another board's history from JSON Lines", "commons board import history.jsonl.gz", "commons board import --dry-run history.jsonl")
	cmd.Long = cmd.Short + `, plain or gzipped.

Each line has board, author and body, and may have thread, title and created_at.
The whole file is checked before anything is written. Running it again adds only
what is new. FILE may be - for standard input.`
	dryRun := cmd.Flags().Bool("dry-run", false, "check the file, and write nothing")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		file, err := open(cmd, path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		source, err := importfile.NewSource(file)
		if err != nil {
			return fault.Within(err, "nothing was imported")
		}
		defer func() { _ = source.Close() }()
		history := importfile.NewReader(source)
		result, err := sendHistory(cmd, c, history, true, tally(cmd, "Checked"))
		if err != nil {
			return fault.Within(err, "nothing was imported")
		}
		for _, note := range history.Notes() {
			notef(cmd, "%s", note)
		}
		if *dryRun {
			return Print(cmd, result, fmt.Sprintf("Would import %d posts; %d were imported before.", result.Added, result.Skipped))
		}
		if result.Added > 0 {
			total, tell := int64(result.Added+result.Skipped), progress(cmd, "Importing")
			result, err = sendHistory(cmd, c, importfile.NewReader(source.Again()), false, func(done int64) { tell(done, total) })
			if err != nil {
				return fault.Within(err, "stopped after %d posts (run it again to go on)", result.Added)
			}
		}
		return Print(cmd, result, fmt.Sprintf("Imported %d posts; %d were imported before.", result.Added, result.Skipped))
	}, nameArg(&path))
}

func sendHistory(cmd *cobra.Command, c *client.Client, history *importfile.Reader, dryRun bool, tell func(done int64)) (api.ImportResult, error) {
	var sum api.ImportResult
	for batch, err := range history.Batches() {
		if err != nil {
			return sum, err
		}
		result, err := sendBatch(cmd, c, batch, dryRun)
		sum.Added += result.Added
		sum.Skipped += result.Skipped
		if err != nil {
			return sum, err
		}
		tell(int64(sum.Added + sum.Skipped))
	}
	return sum, nil
}

// tally is progress for work whose total is not yet known.
func tally(cmd *cobra.Command, did string) func(done int64) {
	last := time.Now()
	return func(done int64) {
		if time.Since(last) >= 2*time.Second {
			cmd.PrintErrf("%s %d so far\n", did, done)
			last = time.Now()
		}
	}
}

// sendBatch halves a batch that is too large for this server, down to the line at fault.
func sendBatch(cmd *cobra.Command, c *client.Client, batch []api.ImportedPost, dryRun bool) (api.ImportResult, error) {
	result, err := client.Call(cmd.Context(), c, api.Import, api.ImportRequest{Posts: batch, DryRun: dryRun})
	problem, ok := errors.AsType[*api.Error](err)
	if !ok || problem.Code != api.CodeTooLarge {
		return result, err
	}
	if problem.Field != "" { // the server read the batch, and has named the line itself
		return result, err
	}
	if len(batch) == 1 {
		return result, fault.Within(err, "line %d", batch[0].Line)
	}
	first, err := sendBatch(cmd, c, batch[:len(batch)/2], dryRun)
	if err != nil {
		return first, err
	}
	second, err := sendBatch(cmd, c, batch[len(batch)/2:], dryRun)
	return api.ImportResult{Added: first.Added + second.Added, Skipped: first.Skipped + second.Skipped}, err
}
