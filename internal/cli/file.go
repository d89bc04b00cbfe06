package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

func fileCommand() *cobra.Command {
	show := byID(command("show ID", "Describe a file", "commons thread file show 412"), api.GetFile, showFile)
	return group("file", "Describe, upload and download the files of posts", show, uploadCommand(), downloadCommand())
}

func uploadCommand() *cobra.Command {
	cmd := command("upload PATH", "Upload a file or standard input, to attach within a day", "commons thread file upload build.log", "make 2>&1 | commons thread file upload - --name build.log")
	name := cmd.Flags().String("name", "", "what to call it; its own `NAME` unless set")
	key := cmd.Flags().String("idempotency-key", "", "repeating the command with this `KEY` changes nothing more")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		file, err := upload(cmd, c, cmd.Flags().Arg(0), *name, *key)
		if err != nil {
			return err
		}
		return display(cmd, file, func(s *screen, f api.File) {
			s.linef("Uploaded %s. Attach it to a post with --upload %d.", fileLine(f), f.ID)
		})
	})
}

func upload(cmd *cobra.Command, c *client.Client, path, name, key string) (api.File, error) {
	in, content := api.UploadRequest{Name: name}, cmd.InOrStdin()
	if path == "-" && name == "" {
		return api.File{}, UsageError("standard input needs a name: commons thread file upload - --name NAME")
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return api.File{}, err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return api.File{}, UsageError("%s is a folder; pack it into one file first", path)
		}
		if content = file; name == "" {
			in.Name = filepath.Base(path)
		}
	}
	return client.Upload(cmd.Context(), c, in, content, client.WithIdempotencyKey(key))
}

// pinFlag adds --pin. Its filler uploads, so it goes last.
func pinFlag(cmd *cobra.Command, into *[]api.PinnedFile) filler {
	paths := cmd.Flags().StringArray("pin", nil, "show reviewers the file at this `PATH`, and run only if it is unchanged; may be repeated")
	return func(cmd *cobra.Command, _ []string) error {
		ids, err := uploadAll(cmd, *paths)
		for i, id := range ids {
			*into = append(*into, api.PinnedFile{Path: (*paths)[i], File: id})
		}
		return err
	}
}

// attachFlags adds the flags that put files on a post. Its filler uploads, so it goes last.
func attachFlags(cmd *cobra.Command, into *[]int64) filler {
	paths := cmd.Flags().StringArrayP("attach", "a", nil, "attach the file at this `PATH`; may be repeated")
	cmd.Flags().Int64SliceVar(into, "upload", nil, "attach the earlier upload with this `ID`")
	return func(cmd *cobra.Command, _ []string) error {
		ids, err := uploadAll(cmd, *paths)
		*into = append(*into, ids...)
		return err
	}
}

func uploadAll(cmd *cobra.Command, paths []string) (ids []int64, err error) {
	for i, path := range paths {
		c, err := connect(cmd)
		if err != nil {
			return nil, err
		}
		// A repeated command must name the same uploads, or it would be another request.
		key, _ := cmd.Flags().GetString("idempotency-key")
		file, err := upload(cmd, c, path, "", onlyIf(key != "", fmt.Sprintf("%s/file-%d", key, i)))
		if err != nil {
			return nil, err
		}
		ids = append(ids, file.ID)
	}
	return ids, nil
}

func downloadCommand() *cobra.Command {
	var in api.ByID
	cmd := command("download ID", "Download a file, and check its digest", "commons thread file download 412", "commons thread file download 412 -o - | less")
	output := cmd.Flags().StringP("output", "o", "", "write to this `PATH`, or - for standard output; ID-NAME unless set")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		if *output == "-" && isTerminal(cmd.OutOrStdout()) {
			return UsageError("a file's bytes could take over the terminal; pipe them, or name a path")
		}
		file, err := client.Call(cmd.Context(), c, api.GetFile, in)
		if err != nil {
			return err
		}
		ctx, stop := untilSignal(cmd)
		defer stop()
		content, err := client.Download(ctx, c, api.DownloadFile, in)
		if err != nil {
			return err
		}
		defer func() { _ = content.Close() }()
		write := func(w io.Writer) error { return copyChecked(w, content, file) }
		path := *output
		switch path {
		case "-":
			return write(cmd.OutOrStdout())
		case "":
			path = localName(file)
		}
		if err := writeWhole(path, write, nil); err != nil {
			return err
		}
		return Print(cmd, struct {
			api.File
			Path string `json:"path"`
		}{file, path}, path)
	}, idArg(&in.ID))
}

// localName starts with the id, since the uploader must not choose a name that a tool here obeys, such as Makefile or .envrc.
func localName(file api.File) string {
	return id(file.ID) + "-" + strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(file.Name[max(0, len(file.Name)-200):], ""))
}

func copyChecked(w io.Writer, content io.Reader, file api.File) error {
	h := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, h), content); err != nil {
		return fmt.Errorf("the download broke off: %w", err)
	}
	if hex.EncodeToString(h.Sum(nil)) != file.SHA256 {
		return errors.New("what arrived does not match the file's digest. Tell an operator")
	}
	return nil
}

// writeWhole puts a file at path once it is complete, synced, and has passed check, if there is one.
func writeWhole(path string, write func(io.Writer) error, check func(path string) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return UsageError("%s is a folder or a device; name a file", path)
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".commons-part-*") // mode 0600
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if err = errors.Join(write(f), f.Sync(), f.Close()); err == nil && check != nil {
		err = check(f.Name())
	}
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

func fileLine(f api.File) string {
	return fmt.Sprintf("file %d, %q (%s)", f.ID, f.Name, humanize.IBytes(uint64(f.Size)))
}

func showFile(s *screen, f api.File) {
	s.fields("File", id(f.ID), "Name", f.Name, "Bytes", fmt.Sprint(f.Size), "Type", f.MediaType, "SHA-256", f.SHA256, "Post", id(f.Post))
}
