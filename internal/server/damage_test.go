package server_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	st "example.org/commons/internal/server/servertest"
)

// Each backup is a well-formed zip, so only Commons' own checks can find the damage.
func TestADamagedBackupIsNotRestored(t *testing.T) {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "true words"})
	if _, err := client.Upload(t.Context(), s.Operator, api.UploadRequest{Name: "n"}, strings.NewReader("true bytes")); err != nil {
		t.Fatal(err)
	}
	whole := st.Call(t, s.Operator, api.Backup, api.None{})
	for _, c := range []struct{ entry, from, to, want string }{
		{"tables/texts", "true words", "other words", "does not match its hash"},
		{"files/", "true bytes", "other bytes", "does not match its digest"},
		{"manifest", `"rows":`, `"rows":1`, "rows where there should be"},
		{"manifest", `"format":`, `"format":99`, "newer version"},
		{"tables/boards", "[", "[1,", "values for"},
	} {
		path, cfg, quiet := filepath.Join(t.TempDir(), "backup.zip"), config.Default(), func(string, int64, int64) {}
		if err := rewriteZip(path, whole, c.entry, c.from, c.to); err != nil {
			t.Fatal(err)
		}
		_, err := server.CheckBackup(t.Context(), path, quiet)
		wantError(t, err, c.want)
		cfg.Data = t.TempDir()
		_, err = server.Restore(t.Context(), cfg, server.Options{}, path, quiet)
		wantError(t, err, c.want)
		for _, pattern := range []string{"*.db*", "*.key", ".unpacking*"} {
			if left, _ := filepath.Glob(filepath.Join(cfg.Data, pattern)); len(left) > 0 {
				t.Errorf("a failed restore left %v", left)
			}
		}
	}
}

func rewriteZip(path string, data []byte, entry, from, to string) error {
	in, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	var buf bytes.Buffer
	out := zip.NewWriter(&buf)
	for _, f := range in.File {
		r, _ := f.Open()
		content, _ := io.ReadAll(r)
		if strings.HasPrefix(f.Name, entry) {
			content = bytes.Replace(content, []byte(from), []byte(to), 1)
		}
		w, _ := out.Create(f.Name)
		_, _ = w.Write(content)
	}
	if err := out.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, buf.Bytes(), 0o600)
}
