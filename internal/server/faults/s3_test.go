//go:build linux

package faults

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"example.org/commons/internal/server/servertest"
)

// s3 is a SeaweedFS of a test's own, with one bucket.
type s3 struct {
	t        *testing.T
	endpoint string
	client   *minio.Client
	stop     func()
}

func newS3(t *testing.T) *s3 {
	weed, dir, s := servertest.Program(t, "weed"), t.TempDir(), &s3{t: t}
	check(os.WriteFile(filepath.Join(dir, "s3.json"),
		[]byte(`{"identities":[{"name":"test","credentials":[{"accessKey":"test","secretKey":"test-secret"}],"actions":["Admin"]}]}`), 0o600))
	args := strings.Fields(`server -dir=. -ip=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0 -master.telemetry=false
		-master.raftHashicorp -master.electionTimeout=1s -master.volumeSizeLimitMB=512 -volume.max=32 -filer.localSocket=filer.sock -s3.localSocket=s3.sock`)
	var held []net.Listener
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		l := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
		held, args, s.endpoint = append(held, l), append(args, fmt.Sprintf("-%s=%d", flag, l.Addr().(*net.TCPAddr).Port)), l.Addr().String()
	}
	for _, l := range held {
		check(l.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd, log := exec.CommandContext(ctx, weed, args...), must(os.Create(filepath.Join(dir, "log")))
	defer log.Close()
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(cmd.Start())
	s.stop = func() {
		cancel()
		_ = cmd.Wait()
	}
	t.Cleanup(s.stop)
	s.client = must(minio.New(s.endpoint, &minio.Options{Creds: credentials.NewStaticV4("test", "test-secret", ""), Region: "us-east-1", MaxRetries: 1}))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := s.client.MakeBucket(t.Context(), "files", minio.MakeBucketOptions{})
		if err == nil {
			return s
		}
		if time.Now().After(deadline) {
			t.Fatalf("%v\n%s", err, must(os.ReadFile(log.Name())))
		}
	}
}

// config gives the flags that keep files at a path of the server.
func (s *s3) config(path, secret string) []string {
	file := filepath.Join(s.t.TempDir(), "commons.toml")
	check(os.WriteFile(file, fmt.Appendf(nil, "[s3]\nurl = 'http://%s/%s'\naccess_key = 'test'\nsecret_key = '%s'\n", s.endpoint, path, secret), 0o600))
	return []string{"--config", file}
}

func (s *s3) under(prefix string) []string { return s.config("files/"+prefix, "test-secret") }

func (s *s3) count(prefix string) (n int) {
	for object := range s.client.ListObjects(s.t.Context(), "files", minio.ListObjectsOptions{Prefix: prefix + "/", Recursive: true}) {
		check(object.Err)
		n++
	}
	return n
}
