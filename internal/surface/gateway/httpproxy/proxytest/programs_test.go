//go:build linux

package proxytest_test

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

// Only the gateway can resolve an upstream's name, so a program that gets an answer has gone through it.
func TestRealProgramsNeedOnlyCommonsEnv(t *testing.T) {
	binary := servertest.Build(t)
	for name, test := range map[string]func(*testing.T, world){"curl": curl, "upload": earlyAnswers, "git": git, "npm": npm, "go": goModules, "python": python, "node": node, "sandbox": sandbox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, binary))
		})
	}
}

// greeters starts an upstream with TLS and one without, on a route that ada may only read.
func greeters(t *testing.T, w world) (secure, plain *proxytest.Upstream) {
	greet := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "hello", r.RequestURI) })
	secure, plain = proxytest.Start(t, "secure", proxytest.TLS, greet), proxytest.Start(t, "plain", proxytest.Plain, greet)
	w.route(secure, "lease", "--hosts "+plain.Host)
	return secure, plain
}

func curl(t *testing.T, w world) {
	servertest.Program(t, "curl")
	secure, plain := greeters(t, w)
	w.ada.ok("curl -sSf "+plain.URL+"/a%2fb", "hello /a%2fb")
	w.ada.ok("curl -sSf --http1.1 "+secure.URL, "hello /")
	w.ada.ok("curl -sSf -w 'HTTP/%{http_version}' "+secure.URL, "hello /", "HTTP/2")
	w.ada.fails("curl -sS --fail-with-body -d a "+secure.URL, "Commons: ada holds no lease")
	w.ada.ok("commons run --resource site -- curl -sSf -d a "+secure.URL, "hello /")
	w.ada.fails("curl -v https://other.test", "403 Commons: the gateway has no route to other.test")

	// Where the route is not inspected, the client checks the upstream by the roots that it had before.
	w.operator.ok("commons route set site --private --hosts " + secure.Host)
	w.ada.write("roots.pem", proxytest.CA())
	w.ada.env = append(w.ada.env, "SSL_CERT_FILE="+filepath.Join(w.ada.home, "roots.pem"))
	w.ada.ok("commons run --resource site -- curl -sSf "+secure.URL, "hello /")
}

// earlyAnswers has curl send more than fits in a stream's window to those who answer without reading it.
func earlyAnswers(t *testing.T, w world) {
	servertest.Program(t, "curl")
	up := proxytest.Start(t, "early", proxytest.TLS, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", r.URL.Query().Get("bytes"))
		w.WriteHeader(must(strconv.Atoi(r.URL.Query().Get("status"))))
		fmt.Fprint(w, strings.Repeat("x", must(strconv.Atoi(r.URL.Query().Get("bytes")))))
	}))
	w.route(up, "lease", "")
	w.ada.write("large", strings.Repeat("x", 1<<20))
	for _, options := range []string{"", "-H Expect:100-continue "} {
		upload := "curl -sS -m 20 --data-binary @large -w '%{http_code} with %{size_download} bytes' " + options
		w.ada.ok(upload+up.URL, "Commons: ada holds no lease")
		for _, answer := range [][2]string{{"200", "8"}, {"200", "9000"}, {"204", "0"}, {"413", "8"}} {
			w.ada.ok("commons run --resource site -- "+upload+"'"+up.URL+"?status="+answer[0]+"&bytes="+answer[1]+"'", answer[0]+" with "+answer[1]+" bytes")
		}
	}
}

func python(t *testing.T, w world) {
	secure, plain := greeters(t, w)
	// A version manager's python3 would not find its versions from another home.
	program := strings.TrimSpace(string(must(output(t, servertest.Program(t, "python3"), "-c", "import sys; print(sys.executable)"))))
	w.ada.write("get.py", "import sys, urllib.request\nprint(urllib.request.urlopen(sys.argv[1], *map(str.encode, sys.argv[2:])).read())")
	for _, up := range []*proxytest.Upstream{secure, plain} {
		w.ada.ok(program+" get.py "+up.URL+"/a%2fb", "hello /a%2fb")
		w.ada.fails(program+" get.py "+up.URL+" data", "403")
	}
	w.ada.fails(program+" get.py https://other.test", "no route to other.test")
}

func node(t *testing.T, w world) {
	if _, err := output(t, servertest.Program(t, "node"), "--use-env-proxy", "-e", ""); err != nil {
		servertest.Lacks(t, "Node 22.21 or later")
	}
	secure, plain := greeters(t, w)
	w.ada.write("get.mjs", "const r = await fetch(process.argv[2], {method: process.argv[3]}); console.log(r.status, await r.text())")
	for _, up := range []*proxytest.Upstream{secure, plain} {
		w.ada.ok("node get.mjs "+up.URL+"/a%2fb GET", "200 hello /a%2fb")
		w.ada.ok("node get.mjs "+up.URL+" POST", "403 Commons: ada holds no lease")
	}
}

func git(t *testing.T, w world) {
	program := servertest.Program(t, "git")
	w.operator.ok("git init -q --bare -b main shop.git && git -C shop.git config http.receivepack true")
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: t.Output(),
		Env: []string{"GIT_PROJECT_ROOT=" + w.operator.home, "GIT_HTTP_EXPORT_ALL=1"},
	}
	up := proxytest.Start(t, "git", proxytest.TLS, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.TransferEncoding = nil // which cgi refuses, though git reads such a body to its end
		backend.ServeHTTP(w, r)
	}))
	w.route(up, "lease", "--read-requests 'POST */git-upload-pack'")
	w.ada.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.org\n")
	// Above 1 MiB, git sends a body with no length.
	w.ada.ok("git clone " + up.URL + "/shop.git && cd shop && head -c 3000000 /dev/urandom > large && git add . && git commit -m start")
	w.ada.fails("git -C shop push origin HEAD:main", "403")
	w.ada.ok("commons run --resource site -- git -C shop push origin HEAD:main")
	w.ada.ok("git clone " + up.URL + "/shop.git again && cmp shop/large again/large")
	w.operator.ok("commons hold --resource site --reason 'a backup is running'")
	w.ada.fails("git -C again fetch", "remote: Commons: ", "a backup is running")
}

func npm(t *testing.T, w world) {
	mirror := startMirror(t)
	w.operator.write("headers", "Authorization: Bearer "+registrySecret)
	w.route(mirror, "lease", "--headers-file headers --read-requests 'POST /-/npm/v1/security/*'")
	w.ada.useMirror(mirror)
	w.ada.writePackage("tool", "@shop/tool")
	w.ada.fails("cd tool && npm publish", "Commons: ada holds no lease")
	w.ada.ok("cd tool && commons run --resource site -- npm publish")
	w.ada.writePackage("app", "app")
	w.ada.ok(`cd app && npm install @shop/tool && node -p 'require("@shop/tool")'`, "this is @shop/tool")
	w.operator.ok("commons traffic", "PUT "+mirror.URL+"/@shop%2ftool")
}

func goModules(t *testing.T, w world) {
	const manifest = "module shop.test/Tool\n"
	up := proxytest.Start(t, "go", proxytest.TLS, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.TrimPrefix(r.URL.Path, "/shop.test/!tool/@v/v1.0.0") {
		case ".info":
			fmt.Fprint(w, `{"Version": "v1.0.0"}`)
		case ".mod":
			fmt.Fprint(w, manifest)
		case ".zip":
			archive := zip.NewWriter(w)
			must(io.WriteString(must(archive.Create("shop.test/Tool@v1.0.0/go.mod")), manifest))
			check(archive.Close())
		default:
			http.NotFound(w, r)
		}
	}))
	w.route(up, "lease", "")
	root := strings.TrimSpace(string(must(output(t, "go", "env", "GOROOT"))))
	download := "GOPROXY=" + up.URL + " GOSUMDB=off GOTOOLCHAIN=local " + filepath.Join(root, "bin", "go") + " mod download -modcacherw shop.test/Tool@"
	w.ada.ok(download+"v1.0.0 && cat 'go/pkg/mod/shop.test/!tool@v1.0.0/go.mod'", manifest)
	w.operator.ok("commons freeze --reason 'all stop'")
	w.ada.fails(download+"v1.0.1", "Commons: ", "all stop")
}
