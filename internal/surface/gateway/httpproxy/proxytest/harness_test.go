//go:build linux

package proxytest_test

import (
	"bufio"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.org/commons/internal/agent/agenttest"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

// shell is somebody's, with a home folder, commons, a token, and nothing else set.
type shell struct {
	t     *testing.T
	home  string
	env   []string
	first string // runs before each script
	start func(*exec.Cmd) error
}

// world has an operator, and an agent whose shell has taken commons env.
type world struct {
	*servertest.Server
	operator, ada *shell
}

func newWorld(t *testing.T, binary string) world {
	s := servertest.Start(t, servertest.Options{Resolver: proxytest.Resolver(), Configure: func(cfg *config.Config) { cfg.Gateway.HTTP = "127.0.0.1:0" }})
	newShell := func(token string) *shell {
		home := t.TempDir()
		return &shell{t: t, home: home, start: (*exec.Cmd).Start, env: []string{
			"HOME=" + home, "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "COMMONS_URL=" + s.URL, "COMMONS_TOKEN=" + token,
		}}
	}
	w := world{s, newShell(s.Token), newShell(s.Agent("ada", "use:site"))}
	w.ada.first = `eval "$(commons env)"`
	w.operator.write("ca.pem", proxytest.CA())
	return w
}

// route makes the resource site, which ada may read.
func (w world) route(up *proxytest.Upstream, mode, flags string) {
	w.operator.t.Helper()
	w.operator.ok("commons resource create site --reads open --mode " + mode)
	w.operator.ok("commons route set site --private --inspect --ca-file ca.pem --hosts " + up.Host + " " + flags)
}

func (s *shell) write(name, text string) {
	path := filepath.Join(s.home, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
}

// begin starts a script, and gives the way to wait for it.
func (s *shell) begin(script string) (wait func() (string, error)) {
	cmd := exec.CommandContext(s.t.Context(), "bash", "-euc", s.first+"\n"+script)
	var out strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.home, s.env, &out, &out
	check(s.start(cmd))
	return func() (string, error) {
		err := cmd.Wait()
		return out.String(), err
	}
}

func (s *shell) expect(success bool, script string, parts []string) string {
	s.t.Helper()
	out, err := s.begin(script)()
	if (err == nil) != success {
		s.t.Fatalf("%s: ended with %v:\n%s", script, err, out)
	}
	for _, part := range parts {
		if !strings.Contains(out, part) {
			s.t.Errorf("%s: %q is not in:\n%s", script, part, out)
		}
	}
	return strings.TrimSpace(out)
}

func (s *shell) ok(script string, prints ...string) string {
	s.t.Helper()
	return s.expect(true, script, prints)
}

func (s *shell) fails(script string, prints ...string) {
	s.t.Helper()
	s.expect(false, script, prints)
}

// registrySecret is what the mirror wants of a publisher. Only the route has it.
const registrySecret = "the-mirrors-own-key"

const verdaccio = `
const server = await require('verdaccio').runServer({
  self_path: process.argv[1], configPath: process.argv[1] + '/config.yaml', storage: process.argv[1] + '/storage', uplinks: {}, web: {enable: false},
  auth: {htpasswd: {file: process.argv[1] + '/users'}}, packages: {'**': {access: '$all', publish: '$all', unpublish: '$all'}}, log: {type: 'stdout', level: 'fatal'},
})
server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port))`

// startMirror starts Verdaccio, with no registry above it, behind a front that has TLS and wants the secret.
func startMirror(t *testing.T) *proxytest.Upstream {
	servertest.Program(t, "npm")
	if _, err := os.Stat("testdata/registry/node_modules/verdaccio"); err != nil {
		servertest.Lacks(t, "npm ci --prefix internal/surface/gateway/httpproxy/proxytest/testdata/registry")
	}
	cmd := exec.CommandContext(t.Context(), servertest.Program(t, "node"), "-e", "(async () => {"+verdaccio+"})()", t.TempDir())
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = "testdata/registry", t.Output(), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	registry := httputil.NewSingleHostReverseProxy(must(url.Parse(strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))))))
	return proxytest.Start(t, "npm", proxytest.TLS, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+registrySecret {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		r.Header.Set("X-Forwarded-Proto", "https")
		registry.ServeHTTP(w, r)
	}))
}

// useMirror sets npm's registry. npm publishes only where it thinks that it has a token, and any will do.
func (s *shell) useMirror(mirror *proxytest.Upstream) {
	s.write(".npmrc", "registry="+mirror.URL+"\n//"+mirror.Host+"/:_authToken=none\nupdate-notifier=false\nfetch-retries=0\n")
}

func (s *shell) writePackage(folder, name string) {
	s.write(folder+"/package.json", `{"name": "`+name+`", "version": "1.0.0"}`)
	s.write(folder+"/index.js", "module.exports = 'this is "+name+"'")
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func output(t *testing.T, program string, args ...string) ([]byte, error) {
	return exec.CommandContext(t.Context(), program, args...).Output()
}
