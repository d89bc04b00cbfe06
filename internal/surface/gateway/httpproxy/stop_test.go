package httpproxy_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store/storetest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

// work is all that ada has open, on a resource of each kind of route, under one proposal.
type work struct {
	*world
	proposal, lease int64
	inspected       *proxytest.Upstream
	closed          *proxytest.Upstream
	ends            map[string]chan string // gets what the client last learnt
	upstreamEnds    chan struct{}
}

// open is how many requests a work has at its upstreams.
const open = 9

func startWork(w *world) *work {
	k := &work{world: w, ends: map[string]chan string{}, upstreamEnds: make(chan struct{}, open)}
	arrived := make(chan struct{}, open)
	serve := func(w http.ResponseWriter, r *http.Request) {
		defer func() { k.upstreamEnds <- struct{}{} }()
		switch r.URL.Path {
		case "/socket":
			socketEcho.ServeHTTP(w, r)
		case "/events":
			events(w, r)
		case "/download":
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 32<<10))
			}
		default:
			arrived <- struct{}{}
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
	}
	k.inspected = w.site("inspected", api.ModeProposal, proxytest.TLS, serve)
	k.closed = proxytest.Start(w.t, "closed", proxytest.TLS, http.HandlerFunc(serve))
	w.route(api.ModeProposal, api.RouteRequest{Name: "closed", Hosts: []string{k.closed.Host}})
	k.proposal = servertest.Call(w.t, w.ada, api.Propose, api.ProposeRequest{Resources: []string{"inspected", "closed"}, Title: "Work", Plan: "At length."}).ID
	k.lease = servertest.Call(w.t, w.ada, api.TakeLease, api.LeaseRequest{Proposal: k.proposal, TTL: api.Duration(5 * time.Minute)}).ID

	watch := func(name string, end func() string) {
		c := make(chan string, 1)
		k.ends[name] = c
		go func() { c <- end() }()
	}
	stream := func(name, url string, http2 bool) {
		resp := must(w.browser(w.token, http2).Do(request("POST", url, ""))) //nolint:bodyclose // It is closed below.
		watch(name, func() string {
			defer resp.Body.Close()
			for buffer := make([]byte, 32<<10); ; time.Sleep(time.Millisecond) { // as a network would slow it
				if _, err := resp.Body.Read(buffer); err != nil {
					return fmt.Sprint("complete: ", err == io.EOF)
				}
			}
		})
	}
	stream("download", k.inspected.URL+"/download", false)
	stream("download over HTTP/2", k.inspected.URL+"/download", true)
	stream("events", k.inspected.URL+"/events", false)
	stream("tunnel", k.closed.URL+"/events", true)
	w.secure(k.inspected.Host).write("POST /download HTTP/1.1\nHost: " + k.inspected.Host + "\n\n") // and never reads
	socket := w.secure(k.inspected.Host)
	openSocket(w.t, socket, k.inspected.URL)
	watch("WebSocket", func() string {
		last, _ := io.ReadAll(socket)
		return string(last)
	})
	upload, http1, http2 := w.secure(k.inspected.Host), w.browser(w.token, false), w.browser(w.token, true)
	watch("upload", func() string {
		return upload.ask("PUT /upload HTTP/1.1\nHost: " + k.inspected.Host + "\nTransfer-Encoding: chunked\n\n1\na\n").String()
	})
	watch("call", func() string { return fetch(http1, "POST", k.inspected.URL+"/call", "a").String() })
	watch("call over HTTP/2", func() string { return fetch(http2, "POST", k.inspected.URL+"/call", "a").String() })
	for range 3 {
		await(w.t, arrived)
	}
	return k
}

// endsBy checks that a stop ends all the work at both sides, and that clients are told why where they can be.
func (k *work) endsBy(stop func(), why string) {
	k.t.Helper()
	for name, end := range k.ends {
		if len(end) > 0 {
			k.t.Fatalf("the %s ended before the stop: %s", name, <-end)
		}
	}
	began := time.Now()
	stop()
	for name, end := range k.ends {
		switch last := await(k.t, end); {
		case name == "WebSocket":
			has(k.t, last, "\x88", "Commons: ", why)
		case name == "upload" || strings.HasPrefix(name, "call"):
			has(k.t, last, "", "Commons: ", why)
		default:
			equal(k.t, name+" "+last, name+" complete: false")
		}
	}
	for range open {
		await(k.t, k.upstreamEnds)
	}
	k.t.Logf("all had ended after %v", time.Since(began))
}

func (k *work) isOnRecord(code api.Code) {
	k.t.Helper()
	for _, what := range []string{"/download", "/events", "/socket", "/upload", "/call", "CONNECT " + k.closed.Host} {
		item := k.recorded(func(i api.TrafficItem) bool { return i.InFlight && strings.HasSuffix(i.What, what) })
		equal(k.t, fmt.Sprint(item.Client, item.Lease, item.Proposal, item.Result), fmt.Sprint("ada", k.lease, k.proposal, string(code)))
	}
}

// stops are made through by, which may be another node.
var stops = map[string]struct {
	stop func(k *work, by *world)
	code api.Code
	why  string
}{
	"hold": {func(k *work, by *world) {
		operate(by, api.PlaceHold, api.HoldRequest{Proposal: k.proposal, Reason: "wait"})
	}, api.CodeHeld, "held"},
	"veto": {func(k *work, by *world) {
		operate(by, api.Veto, api.EndRequest{ID: k.proposal, Reason: "no"})
	}, api.CodeVetoed, "vetoed"},
	"freeze": {func(_ *work, by *world) {
		operate(by, api.StartFreeze, api.FreezeRequest{Reason: "stop"})
	}, api.CodeFrozen, "froze"},
	"revocation": {func(k *work, by *world) {
		operate(by, api.RevokeToken, api.ByID{ID: servertest.Call(k.t, k.ada, api.Whoami, api.None{}).TokenID})
	}, api.CodeUnauthenticated, "token"},
	"suspension": {func(_ *work, by *world) {
		operate(by, api.Suspend, api.StandingRequest{Name: "ada", Reason: "stop"})
	}, api.CodeSuspended, "suspended"},
	"a changed route": {func(k *work, by *world) {
		operate(by, api.SetRoute, api.RouteRequest{Name: "inspected", Hosts: []string{k.inspected.Host}, Private: true})
		operate(by, api.DeleteRoute, api.ByName{Name: "closed"})
	}, api.CodeNoRoute, "changed the route"},
	"a release": {func(k *work, by *world) {
		servertest.Call(k.t, by.Client(k.token), api.ReleaseLease, api.ReleaseRequest{ID: k.lease})
	}, api.CodeNoLease, "lease"},
}

func TestAStopReachesWhatIsOpen(t *testing.T) {
	t.Parallel()
	for name, s := range stops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := startWork(newWorld(t))
			k.endsBy(func() { s.stop(k, k.world) }, s.why)
			k.isOnRecord(s.code)
		})
	}
}

func TestWhatIsOpenEndsWithItsLease(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClockAt(time.Now())
	k := startWork(newWorld(t, func(o *servertest.Options, _ *config.Config) { o.Clock = clock }))
	k.endsBy(func() { clock.Advance(5*time.Minute + time.Second) }, "lease")
}

func TestWhatIsOpenEndsWithTheServer(t *testing.T) {
	t.Parallel()
	k := startWork(newWorld(t))
	k.endsBy(k.Stop, "stopping")
	k.Restart()
	k.isOnRecord(api.CodeUnavailable)
}

func TestAStopLeavesOthersAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeLease, proxytest.TLS, echoOrEvents)
	lease := servertest.Call(t, w.ada, api.TakeLease, api.LeaseRequest{Resource: "site"})
	// Both are streams of one connection, on both sides of the gateway.
	c := w.browser(w.token, true)
	read, write := must(c.Do(request("GET", up.URL, ""))), must(c.Do(request("POST", up.URL, ""))) //nolint:bodyclose // They are closed below.
	defer read.Body.Close()
	servertest.Call(t, w.ada, api.ReleaseLease, api.ReleaseRequest{ID: lease.ID})
	has(t, whole(write, nil), "200 broke off")
	has(t, fetch(c, "GET", up.URL+"/echo", ""), "200")
	equal(t, up.Seen()[0].Context().Err(), nil)
}

func echoOrEvents(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/echo" {
		echo(w, r)
		return
	}
	events(w, r)
}

func onPostgres(t *testing.T, url string) func(*servertest.Options, *config.Config) {
	key := filepath.Join(t.TempDir(), "signing.key")
	check(server.Keygen(key))
	return func(_ *servertest.Options, cfg *config.Config) { cfg.Database, cfg.SigningKey = url, key }
}

// otherNode starts a second server on a world's database.
func otherNode(w *world) *world {
	s := servertest.Start(w.t, servertest.Options{Resolver: proxytest.Resolver(), Configure: func(cfg *config.Config) {
		cfg.Database, cfg.SigningKey, cfg.Data = w.Config.Database, w.Config.SigningKey, w.Config.Data
	}})
	return &world{Server: s, t: w.t}
}

func TestAStopThroughAnotherNodeReachesWhatIsOpen(t *testing.T) {
	t.Parallel()
	for name, s := range stops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := startWork(newWorld(t, onPostgres(t, storetest.PostgresURL(t))))
			other := otherNode(k.world)
			k.endsBy(func() { s.stop(k, other) }, s.why)
		})
	}
}

// The network loses every packet, so nothing tells the node that its database has gone.
func TestANodeWithoutItsDatabaseCutsEverything(t *testing.T) {
	t.Parallel()
	direct := storetest.PostgresURL(t)
	cfg := must(pgconn.ParseConfig(direct))
	var lost atomic.Bool
	found := make(chan struct{})
	find := sync.OnceFunc(func() { close(found) })
	carry := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if lost.Load() {
				<-found
			}
			return to.Write(p)
		}), from)
	}
	host, port, _ := strings.Cut(rawUpstream(t, func(conn net.Conn) {
		network, address := pgconn.NetworkAddress(cfg.Host, cfg.Port)
		if database, err := new(net.Dialer).Dial(network, address); err == nil {
			go carry(database, conn)
			carry(conn, database)
		}
	}), ":")
	relayed := must(url.Parse(direct))
	query := relayed.Query()
	query.Set("host", host)
	query.Set("port", port)
	relayed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")

	k := startWork(newWorld(t, onPostgres(t, relayed.String())))
	defer find()
	k.endsBy(func() { lost.Store(true) }, "cannot reach its database")
	find()
	k.isOnRecord(api.CodeUnavailable)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
