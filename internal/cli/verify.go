package cli

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/storage/ledger"
)

func verifyCommand(local Local) *cobra.Command {
	cmd := command("verify", "Check every event and stored text against the signed checkpoint",
		"commons log verify", "commons log verify --checkpoint saved.checkpoint", "commons log verify --data DIR")
	checkpoint := cmd.Flags().String("checkpoint", "", "also check that the log extends the checkpoint saved in this `FILE`")
	data := cmd.Flags().String("data", "", "check the files in this `DIR`, not a server")
	database := cmd.Flags().String("database", "", "check the database at this `URL`, not a server")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var saved []byte
		if cmd.Flags().Changed("checkpoint") {
			text, err := readText(cmd, *checkpoint)
			if err != nil {
				return err
			}
			if text == "" {
				return errors.New("the saved checkpoint is empty")
			}
			saved = []byte(text)
		}
		var report ledger.Report
		var err error
		if *data != "" || *database != "" {
			report, err = local.VerifyData(cmd.Context(), *data, *database, saved, progress(cmd, "Verifying"))
		} else if c, cerr := connect(cmd); cerr != nil {
			err = cerr
		} else {
			report, err = verifyServer(cmd.Context(), c, saved, progress(cmd, "Verifying"))
		}
		if err != nil {
			return err
		}
		return display(cmd, report, showReport)
	}
	return cmd
}

// verifyServer rebuilds the tree here, so that it takes only the key on the server's word.
func verifyServer(ctx context.Context, c *client.Client, saved []byte, tell func(done, total int64)) (ledger.Report, error) {
	if err := readsWholeLog(ctx, c); err != nil {
		return ledger.Report{}, err
	}
	key, err := client.Call(ctx, c, api.GetLogKey, api.None{})
	if err != nil {
		return ledger.Report{}, err
	}
	signed, err := client.Call(ctx, c, api.GetCheckpoint, api.None{})
	if err != nil {
		return ledger.Report{}, err
	}
	verifier, err := ledger.NewVerifier(key.Key, string(signed), saved)
	if err != nil {
		return ledger.Report{}, err
	}
	page := api.Page{Limit: largestPage}
	for done := int64(0); done < verifier.Size(); {
		list, err := client.Call(ctx, c, api.ListEvents, api.LogRequest{Page: page})
		if err != nil {
			return ledger.Report{}, err
		}
		if len(list.Events) == 0 {
			break // Finish says how many are missing
		}
		// Events after the checkpoint are for the next verification.
		for _, event := range list.Events[:min(int64(len(list.Events)), verifier.Size()-done)] {
			if err := verifier.Add(leafEvent(event), nil); err != nil {
				return ledger.Report{}, err
			}
			page.Cursor = id(event.ID)
			done++
		}
		tell(done, verifier.Size())
	}
	return verifier.Finish()
}

// readsWholeLog keeps a steward's part of the log from passing for a log with events missing.
func readsWholeLog(ctx context.Context, c *client.Client) error {
	me, err := client.Call(ctx, c, api.Whoami, api.None{})
	if err != nil || slices.Contains(me.Scopes, "admin") {
		return err
	}
	return api.Errorf(api.CodeMissingScope, "only an operator reads the whole log, which verifying takes, and %s is not acting as one", me.Name).
		WithHint("Ask an operator to verify it.")
}

func leafEvent(e api.Event) ledger.Event {
	texts := make([]ledger.Text, len(e.Texts))
	for i, t := range e.Texts {
		texts[i] = ledger.Text(t)
	}
	return ledger.Event{ID: e.ID, Index: e.Index, Time: e.Time, Actor: e.Actor, Token: e.Token, Action: e.Action, Target: e.Target, Details: e.Details, Texts: texts}
}

func showReport(s *screen, r ledger.Report) {
	s.linef("The log verifies: %d events and %d texts match the signed checkpoint.", r.Size, r.Texts)
	if r.Erased > 0 {
		s.linef("Texts erased: %d.", r.Erased)
	}
	if r.SavedSize > 0 {
		s.linef("It extends the saved checkpoint of %d events.", r.SavedSize)
	}
	s.fields("Origin", r.Origin, "Root", base64.StdEncoding.EncodeToString(r.Root))
}
