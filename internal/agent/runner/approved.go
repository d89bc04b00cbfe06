package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/text/termtext"
)

// checkApproved refuses a command other than the one that a proposal names, and a pinned file that has changed.
func checkApproved(ctx context.Context, c *client.Client, proposal int64, command []string) error {
	if proposal == 0 {
		return nil
	}
	p, err := client.Call(ctx, c, api.GetProposal, api.ProposalRequest{ID: proposal})
	if err != nil {
		return err
	}
	if len(p.Command) > 0 && !slices.Equal(p.Command, command) {
		return api.Errorf(api.CodeForbidden, "proposal %d is for another command", p.ID).
			WithHint("Amend it, or run: commons run --proposal %d -- %s", p.ID, termtext.Command(p.Command))
	}
	for _, pin := range p.Pins {
		switch digest, err := digestOf(filepath.FromSlash(pin.Path)); {
		case err != nil:
			return api.Errorf(api.CodeForbidden, "proposal %d pins a file that cannot be read: %v", p.ID, err).WithHint("Run it from the folder where it was proposed.")
		case digest != pin.SHA256:
			return api.Errorf(api.CodeForbidden, "%q has changed since proposal %d pinned it", pin.Path, p.ID).
				WithHint("Amend the proposal with --pin, or get the approved file with: commons thread file download %d", pin.File)
		}
	}
	return nil
}

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
