package files_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/commons/internal/storage/files"
)

// cloud stands for a bucket's server and for those that give out a role's keys. signed is the last key and region used on a bucket.
func cloud(t *testing.T) (url string, signed *atomic.Value) {
	signed = new(atomic.Value)
	role := func(key string) string {
		return fmt.Sprintf(`{"Code":"Success","AccessKeyId":%q,"SecretAccessKey":"s","Token":"t","Expiration":%q}`, key, time.Now().Add(time.Hour).Format(time.RFC3339))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var reply string
		switch path := r.URL.Path; {
		case path == "/task":
			reply = role("task")
		case strings.HasSuffix(path, "/security-credentials/node"):
			reply = role("instance")
		case strings.HasPrefix(path, "/latest/"):
			reply = "node"
		case r.URL.Query().Has("location") && path == "/regionless/":
			w.WriteHeader(http.StatusNotImplemented)
		case r.URL.Query().Has("location"):
			reply = "<LocationConstraint>eu-north-1</LocationConstraint>"
		default:
			signed.Store(regexp.MustCompile(`.*Credential=(\w+)/\d+/([\w-]+)/.*`).ReplaceAllString(r.Header.Get("Authorization"), "$1 $2"))
		}
		_, _ = fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL, signed
}

func TestS3FindsItsKeysAndRegion(t *testing.T) {
	url, signed := cloud(t)
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "profiles"), []byte("[work]\naws_access_key_id = profile\naws_secret_access_key = s\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	// Nothing of the machine's may be used, and no real metadata service asked.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "MINIO_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", url)
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "none"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(home, "profiles"))

	variables := []string{"AWS_ACCESS_KEY_ID", "variable", "AWS_SECRET_ACCESS_KEY", "s", "AWS_PROFILE", "work"}
	for _, c := range []struct {
		want, bucket string
		s3           files.S3
		env          []string
	}{
		{"static ap-south-1", "files", files.S3{AccessKey: "static", SecretKey: "s", Region: "ap-south-1"}, variables},
		{"variable eu-north-1", "files", files.S3{}, variables},
		{"variable us-east-1", "regionless", files.S3{}, variables},
		{"minio eu-north-1", "files", files.S3{}, []string{"MINIO_ROOT_USER", "minio", "MINIO_ROOT_PASSWORD", "s"}},
		{"profile eu-north-1", "files", files.S3{}, []string{"AWS_PROFILE", "work"}},
		{"task eu-north-1", "files", files.S3{}, []string{"AWS_CONTAINER_CREDENTIALS_FULL_URI", url + "/task"}},
		{"instance eu-north-1", "files", files.S3{}, nil},
		{"found no keys", "files", files.S3{}, []string{"AWS_EC2_METADATA_DISABLED", "true"}},
		{"go together", "files", files.S3{AccessKey: "static"}, nil},
	} {
		t.Run(c.want, func(t *testing.T) {
			for i := 0; i < len(c.env); i += 2 {
				t.Setenv(c.env[i], c.env[i+1])
			}
			signed.Store("")
			c.s3.URL = url + "/" + c.bucket
			_, err := files.InS3(t.Context(), t.TempDir(), c.s3)
			if got := fmt.Sprint(signed.Load(), err); !strings.Contains(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}
