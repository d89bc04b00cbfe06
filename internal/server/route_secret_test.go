package server_test

import (
	"archive/zip"
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store/storetest"
)

// routeSecret is in every secret of the route, and routeMark in what is not secret, to show that a search can find.
const routeSecret, routeMark = "hunter2hunter2", "X-Marked"

// sealedRoute is a Commons whose resource mirror has a route with every kind of secret.
type sealedRoute struct {
	t               *testing.T
	cfg             config.Config
	log             *os.File
	upstream        string
	operator, agent string
	srv             *server.Server
	stop            func()
}

func (r *sealedRoute) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func newSealedRoute(t *testing.T, database string) *sealedRoute {
	r := &sealedRoute{t: t, cfg: config.Default()}
	r.cfg.Data, r.cfg.Database, r.cfg.SigningKey = t.TempDir(), database, filepath.Join(t.TempDir(), "signing.key")
	r.cfg.Listen, r.cfg.Gateway.HTTP = "127.0.0.1:0", "127.0.0.1:0"
	r.check(server.Keygen(r.cfg.SigningKey))
	var err error
	r.log, err = os.Create(filepath.Join(t.TempDir(), "server.log"))
	r.check(err)
	t.Cleanup(func() { _ = r.log.Close() })
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get(routeMark) != routeSecret {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(upstream.Close)
	r.upstream = upstream.Listener.Addr().String()

	r.serve()
	token, err := os.ReadFile(r.srv.TokenFile)
	r.check(err)
	r.operator = strings.TrimSpace(string(token))
	r.agent = st.Call(t, r.client(), api.Spawn, api.SpawnRequest{Name: "ada", AddScopes: []string{"use:mirror"}}).Token
	st.Call(t, r.client(), api.CreateResource, api.ResourceRequest{Name: "mirror", Reads: api.ReadsOpen})
	st.Call(t, r.client(), api.SetRoute, r.route("first"))
	return r
}

// route has a database that hangs up, so that its test has something to say.
func (r *sealedRoute) route(user string) api.RouteRequest {
	l, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	r.check(err)
	r.t.Cleanup(func() { _ = l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			_ = conn.Close()
		}
	}()
	return api.RouteRequest{
		Name: "mirror", Hosts: []string{r.upstream}, Private: true, Headers: []string{routeMark + ": " + routeSecret},
		Postgres:      "postgres://" + user + ":" + routeSecret + "@" + l.Addr().String() + "/app",
		PostgresReads: "postgres://" + l.Addr().String() + "/app?user=reader&password=" + routeSecret,
	}
}

func (r *sealedRoute) options() server.Options {
	return server.Options{Logger: slog.New(slog.NewTextHandler(r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))}
}

func (r *sealedRoute) serve() {
	srv, err := server.Open(r.t.Context(), r.cfg, r.options())
	r.check(err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- srv.Serve(ctx) }()
	r.srv, r.stop = srv, sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		r.check(<-done)
	})
	r.t.Cleanup(r.stop)
}

func (r *sealedRoute) client() *client.Client { return client.New(r.srv.URL, r.operator) }

func (r *sealedRoute) send(through http.RoundTripper, address string, header http.Header) (int, []byte) {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, address, http.NoBody)
	r.check(err)
	request.Header = header
	reply, err := through.RoundTrip(request)
	r.check(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	r.check(err)
	return reply.StatusCode, body
}

func (r *sealedRoute) get(path string) []byte {
	status, body := r.send(http.DefaultTransport, r.srv.URL+path, http.Header{"Authorization": {"Bearer " + r.operator}})
	if status != http.StatusOK {
		r.t.Fatalf("%s: %d %s", path, status, body)
	}
	return body
}

// expect sends the agent's request through the gateway. The upstream gives 200 only for the secret.
func (r *sealedRoute) expect(want int, words string) {
	r.t.Helper()
	proxy, err := url.Parse(r.srv.Gateway.HTTP)
	r.check(err)
	proxy.User = url.UserPassword("ada", r.agent)
	status, body := r.send(&http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}, "http://"+r.upstream+"/pkg", http.Header{})
	if status != want || !strings.Contains(string(body), words) {
		r.t.Fatalf("got %d %q, want %d %q", status, body, want, words)
	}
}

func (r *sealedRoute) backup() string {
	path := filepath.Join(r.t.TempDir(), "backup.zip")
	r.check(os.WriteFile(path, r.get("/v1/backup"), 0o600))
	return path
}

func (r *sealedRoute) contents(folder fs.FS) (all []byte) {
	r.check(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		all = append(all, data...)
		return err
	}))
	return all
}

// stored gives the data folder's bytes, and on PostgreSQL each table's rows.
func (r *sealedRoute) stored() []byte {
	all := r.contents(os.DirFS(r.cfg.Data))
	if r.cfg.Database == "" {
		return all
	}
	db, err := sql.Open("pgx", r.cfg.Database)
	r.check(err)
	var tables, rows string
	r.check(db.QueryRowContext(r.t.Context(), `SELECT string_agg(tablename, ' ') FROM pg_tables WHERE schemaname = current_schema()`).Scan(&tables))
	for table := range strings.FieldsSeq(tables) {
		r.check(db.QueryRowContext(r.t.Context(), `SELECT COALESCE(string_agg(t::text, ' '), '') FROM `+table+` t`).Scan(&rows))
		all = append(all, rows...)
	}
	r.check(db.Close())
	return all
}

func TestNothingHoldsARoutesSecretInTheClear(t *testing.T) {
	r := newSealedRoute(t, storetest.Options(t).URL)
	r.expect(200, "")
	set, err := client.Call(t.Context(), r.client(), api.SetRoute, r.route("second"), client.WithIdempotencyKey("once"))
	r.check(err)
	applied := st.Call(t, r.client(), api.Apply, api.ApplyRequest{Routes: []api.RouteRequest{r.route("third")}})
	replies := []byte(strings.Join(append(set.Problems, applied.Problems...), "\n"))
	for _, field := range applied.Differences[0].Fields {
		replies = append(append(replies, field.From...), field.To...)
	}
	for path := range strings.FieldsSeq("resources/mirror resources/mirror/route status traffic feed?cursor=0 digest") {
		replies = append(replies, r.get("/v1/"+path)...)
	}
	events := r.get("/v1/log?limit=1000")
	archive, err := zip.OpenReader(r.backup())
	r.check(err)
	defer archive.Close()
	r.stop()
	log, err := os.ReadFile(r.log.Name())
	r.check(err)

	for _, place := range []struct {
		name, mark string
		data       []byte
	}{
		{"a reply", "the database in postgres_reads", replies}, {"an event", routeMark, events}, {"the server's log", "/route", log},
		{"the database", routeMark, r.stored()}, {"the backup", routeMark, r.contents(archive)},
	} {
		if !bytes.Contains(place.data, []byte(place.mark)) {
			t.Errorf("%s lacks %q, so the search proves nothing", place.name, place.mark)
		}
		if bytes.Contains(place.data, []byte(routeSecret)) || bytes.Contains(place.data, hex.AppendEncode(nil, []byte(routeSecret))) {
			t.Errorf("%s holds the secret", place.name)
		}
	}
}

func TestARouteWorksAfterARestore(t *testing.T) {
	r := newSealedRoute(t, storetest.Options(t).URL)
	r.expect(200, "")
	authority, traffic, backup := r.get("/v1/gateway/ca"), r.get("/v1/traffic"), r.backup()
	restore := func(key string) {
		r.stop()
		r.cfg.Data, r.cfg.Database, r.cfg.SigningKey = t.TempDir(), storetest.Options(t).URL, key
		restored, err := server.Restore(t.Context(), r.cfg, r.options(), backup, unwatched)
		r.check(err)
		if key == "" {
			r.cfg.SigningKey = restored.NewKey
		}
		r.serve()
	}
	restore(r.cfg.SigningKey)
	if !bytes.Equal(r.get("/v1/gateway/ca"), authority) || !bytes.Equal(r.get("/v1/traffic"), traffic) {
		t.Error("the authority or the traffic has changed")
	}
	r.expect(403, "restored from a backup")
	st.Call(t, r.client(), api.EndFreeze, api.UnfreezeRequest{})
	r.expect(200, "")

	// Without its key, a route says that it must be set again.
	restore("")
	st.Call(t, r.client(), api.EndFreeze, api.UnfreezeRequest{})
	r.expect(502, "set the route again")
	if problems := st.Call(t, r.client(), api.GetRoute, api.ByName{Name: "mirror"}).Problems; len(problems) != 1 {
		t.Errorf("its problems are %q", problems)
	}
	st.Call(t, r.client(), api.SetRoute, r.route("first"))
	r.expect(200, "")
}

func TestARouteWorksAfterAMove(t *testing.T) {
	to := storetest.PostgresURL(t)
	r := newSealedRoute(t, "")
	r.expect(200, "")
	r.stop()
	_, err := server.Move(t.Context(), r.cfg, to, unwatched)
	r.check(err)
	r.cfg.Database = to
	r.serve()
	r.expect(200, "")
	if items := st.Call(t, r.client(), api.ListTraffic, api.ListTrafficRequest{}).Items; len(items) != 2 {
		t.Errorf("the traffic from before and after is %+v", items)
	}
}

func unwatched(string, int64, int64) {}
