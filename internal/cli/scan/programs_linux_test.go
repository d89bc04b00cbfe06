package scan_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/text/accesslog"
)

// daemon is a real server, with a folder and a port of its own.
type daemon struct {
	t               *testing.T
	folder, address string
}

func newDaemon(t *testing.T) *daemon {
	t.Parallel()
	free := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer free.Close()
	d := &daemon{t, must(os.MkdirTemp("", "commons-scan-")), free.Addr().String()}
	t.Cleanup(func() { check(os.RemoveAll(d.folder)) })
	return d
}

func (d *daemon) path(name string) string { return filepath.Join(d.folder, name) }

func (d *daemon) write(name, text string) string {
	check(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	check(os.WriteFile(d.path(name), []byte(strings.NewReplacer("FOLDER", d.folder, "ADDRESS", d.address).Replace(text)), 0o644))
	return d.path(name)
}

func (d *daemon) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), servertest.Program(d.t, program), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = d.folder, []string{"HOME=" + d.folder, "PATH=" + os.Getenv("PATH")}, d.t.Output()
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}, time.Second
	return cmd
}

func eventually(done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done() && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
}

func (d *daemon) dial() (net.Conn, error) {
	return new(net.Dialer).DialContext(d.t.Context(), "tcp", d.address)
}

func (d *daemon) start(cmd *exec.Cmd) {
	check(cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() })
	eventually(func() bool {
		conn, err := d.dial()
		return err == nil && conn.Close() == nil
	})
}

func (d *daemon) send(line, headers string) {
	conn := must(d.dial())
	defer conn.Close()
	must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: mirror.test\r\nUser-Agent: a \"b\"\r\nConnection: close\r\n%s\r\n", line, headers))
	must(conn.Read(make([]byte, 4096)))
}

func (d *daemon) logs(want ...string) {
	var got []string
	eventually(func() bool {
		log, _ := os.ReadFile(d.path("access.log"))
		got = nil
		for r := accesslog.NewReader(strings.NewReader(string(log))); ; {
			switch e, err := r.Next(); {
			case errors.Is(err, io.EOF):
				return len(got) >= len(want)
			case err == nil && time.Since(e.At).Abs() < 5*time.Minute:
				got = append(got, fmt.Sprint(e.Client, " ", e.Method, " ", e.URL(), " ", e.Status))
			case !errors.Is(err, accesslog.ErrNoRequest):
				got = append(got, fmt.Sprint(e.At, err))
			}
		}
	})
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		d.t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestRealProgramsNginx(t *testing.T) {
	d := newDaemon(t)
	d.start(d.command("nginx", "-e", "stderr", "-c", d.write("nginx.conf", `daemon off; master_process off; pid FOLDER/pid; events {}
http {
  client_body_temp_path FOLDER; proxy_temp_path FOLDER; fastcgi_temp_path FOLDER; uwsgi_temp_path FOLDER; scgi_temp_path FOLDER;
  server { listen ADDRESS; access_log FOLDER/access.log; return 201; }
}`)))
	d.send("MKCOL /é\xff\"\\/?a=b", "Authorization: Basic YWRhIGw6cHc=\r\n")
	d.send("\x16\x03\x01", "")
	d.send("GET /a", "")
	d.logs(`ada l@127.0.0.1 MKCOL /é%FF"\/?a=b 201`, "127.0.0.1 GET /a 201")
}

func TestRealProgramsCaddy(t *testing.T) {
	d := newDaemon(t)
	cmd := d.command("caddy", "run", "--config", d.write("caddy.json", `{"admin": {"disabled": true}, "apps": {"http": {"servers": {"s": {
		"listen": ["ADDRESS"], "logs": {}, "automatic_https": {"disable": true},
		"routes": [{"match": [{"method": ["PUT"]}], "handle": [{"handler": "error", "status_code": 502}]}, {"handle": [{"handler": "static_response", "body": "hi"}]}]}}}}}`))
	log := must(os.Create(d.path("access.log")))
	defer log.Close()
	cmd.Stderr = log // with its own messages, as in a container
	d.start(cmd)
	d.send("GET /é?a=b", "")
	d.send("PUT /a", "")
	d.logs("127.0.0.1 GET http://mirror.test/é?a=b 200", "127.0.0.1 PUT http://mirror.test/a 502")
}

func TestRealProgramsSquid(t *testing.T) {
	d := newDaemon(t)
	upstream := httptest.NewServer(http.NotFoundHandler())
	defer upstream.Close()
	host := upstream.Listener.Addr().String()
	cmd := d.command("squid", "-N", "-n", "scan"+strconv.Itoa(os.Getpid()), "-f", d.write("squid.conf", `http_port ADDRESS
acl writes method PUT
http_access deny writes
http_access allow localhost
access_log stdio:FOLDER/access.log
cache_log FOLDER/cache.log
pid_filename none
strip_query_terms off
pinger_enable off
netdb_filename none
visible_hostname localhost
shutdown_lifetime 0 seconds
`))
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it removes its shared memory
	if os.Geteuid() == 0 {
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		check(os.Chown(d.folder, uid, gid))
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	d.start(cmd)
	d.send("GET "+upstream.URL+"/a?b=c", "")
	d.send("PUT "+upstream.URL+"/a", "Content-Length: 0\r\n")
	d.send("CONNECT "+host, "")
	d.logs("127.0.0.1 GET "+upstream.URL+"/a?b=c 404", "127.0.0.1 PUT "+upstream.URL+"/a 403", "127.0.0.1 CONNECT "+host+" 200")
}

func TestRealProgramsNpmIsNoBoard(t *testing.T) {
	const registry = "internal/surface/gateway/httpproxy/proxytest/testdata/registry"
	d := newDaemon(t)
	verdaccio := must(filepath.Abs("../../../" + registry + "/node_modules/verdaccio/bin/verdaccio"))
	if _, err := os.Stat(verdaccio); err != nil {
		servertest.Lacks(t, "npm ci --prefix "+registry)
	}
	cmd := d.command("node", verdaccio, "--config", d.write("config.yaml", `{storage: FOLDER/storage, listen: "ADDRESS", uplinks: {}, web: {enable: false},
  auth: {htpasswd: {file: FOLDER/users}}, packages: {"**": {access: $all, publish: $all}}, log: {type: stdout, format: json, level: http}}`))
	log := must(os.Create(d.path("access.log")))
	defer log.Close()
	cmd.Stdout = log
	d.start(cmd)
	d.write(".npmrc", "registry=http://ADDRESS/\n//ADDRESS/:_authToken=none\nupdate-notifier=false\naudit=false\nloglevel=error\n")
	const name = "@team/shared-build-config-for-web-apps"
	d.write("lib/package.json", `{"name": "`+name+`", "version": "1.0.0"}`)
	d.write("package.json", "{}")
	check(d.command("npm", "publish", "./lib").Run())
	check(d.command("npm", "install", name, "--cache", "empty").Run()) // the usual cache has what was published
	d.send("GET /missing", "")

	var text string
	eventually(func() bool {
		text = string(must(os.ReadFile(d.path("access.log"))))
		return strings.Count(text, "req: 'GET /missing'") == 2
	})
	r, arrivals := must(run(t, text)), strings.Count(text, " requested '")
	if r.Requests != arrivals || arrivals < 4 || r.Skipped != 0 || len(r.Findings) != 0 {
		t.Errorf("%d requests arrived, and: %s, %+v", arrivals, r.Verdict(), r.Counts)
	}
}
