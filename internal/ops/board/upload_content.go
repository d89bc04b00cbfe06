package board

import (
	"bufio"
	"errors"
	"io"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/text/secrets"
)

// These checks run outside the writer, so each may read all of the spool.

func arrivedWhole(in api.UploadRequest, spool *files.Spool, limit int64) error {
	if err := policy.FileFits(spool.Size, limit); err != nil {
		return err
	}
	if in.Size != 0 && in.Size != spool.Size {
		return api.Invalid("size", "is not that of the %d bytes that arrived", spool.Size)
	}
	if in.SHA256 != "" && in.SHA256 != spool.SHA256 {
		return api.Invalid("sha256", "is not that of the bytes that arrived")
	}
	return nil
}

// findSecret reads every file as text, since a binary one has nothing of a secret's shape by chance.
func findSecret(spool *files.Spool) (*secrets.Finding, error) {
	var scanner secrets.Scanner
	if _, err := io.Copy(&scanner, spool.Reader()); err != nil {
		return nil, err
	}
	return scanner.Found(), nil
}

// uploader is who sends a file, with the filters of that moment.
type uploader struct {
	policy.Actor
	filters []policy.Filter
}

// passesFilters screens a file in windows that overlap, so only a match longer than the overlap can be missed.
func (u uploader) passesFilters(spool *files.Spool) error {
	const window, overlap = 64 << 10, 4 << 10
	if !u.Filtered(u.filters) {
		return nil
	}
	content := bufio.NewReaderSize(spool.Reader(), window)
	for {
		part, readErr := content.Peek(window)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if _, err := policy.Screen(u.Actor, u.filters, policy.Place{}, event.Said("", "the file", string(part))); err != nil {
			return err
		}
		if len(part) < window {
			return nil
		}
		if _, err := content.Discard(window - overlap); err != nil {
			return err
		}
	}
}

// fromCaller tells the sender's faults from the disk's.
type fromCaller struct{ io.Reader }

func (r fromCaller) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && api.CodeOf(err) == "" {
		err = api.Errorf(api.CodeMalformed, "the upload broke off or came too slowly").WithHint("Nothing was kept. Send it again.")
	}
	return n, err
}
