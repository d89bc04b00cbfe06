package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"example.org/commons/api"
)

// mirror stands for a package mirror that has one package. It agrees to every write that reaches it, and counts them.
type mirror struct {
	address string
	writes  atomic.Int64
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodGet:
		m.writes.Add(1)
		w.WriteHeader(http.StatusNoContent)
	case !strings.HasPrefix(r.URL.Path, "/packages/orders-api/"):
		http.NotFound(w, r)
	}
}

// startMirror serves on loopback until ctx ends.
func startMirror(ctx context.Context) (*mirror, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &mirror{address: l.Addr().String()}
	srv := &http.Server{Handler: m, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = srv.Serve(l) }()
	context.AfterFunc(ctx, func() { _ = srv.Close() })
	return m, nil
}

// vetoedWrite has an agent that never asks the gate go on after a veto. Only the gateway is in its way.
func (f *Fleet) vetoedWrite() {
	do(f, operator, api.CreateResource, api.ResourceRequest{
		Name: "package-mirror", Description: new("Every build installs from here. The only way to it is the gateway."),
		Owners: []string{"sre-reviewer"}, Reads: api.ReadsOpen, ReviewWindow: new(api.Duration(30 * time.Second)),
	})
	do(f, operator, api.SetRoute, api.RouteRequest{Name: "package-mirror", Hosts: []string{f.mirror.address}, Private: true, Inspect: true})
	f.send("janitor", http.MethodGet, "/packages/orders-api/", http.StatusOK)
	lease := f.cleared("janitor", "sre-reviewer", "Nothing runs version 3 any more.", api.ProposeRequest{
		Resources: []string{"package-mirror"}, Title: "Delete version 3 of the API's packages", Requests: []string{"DELETE /packages/orders-api/3.*"},
		Plan: "Delete 3.0 to 3.9 from the mirror, oldest first. That frees 40 GB.",
	})
	f.Vetoed = lease.Proposal
	f.send("janitor", http.MethodGet, "/packages/orders-api/", http.StatusOK)
	f.send("janitor", http.MethodDelete, "/packages/orders-api/3.0.tgz", http.StatusNoContent)
	f.send("janitor", http.MethodDelete, "/packages/orders-api/3.1.tgz", http.StatusNoContent)
	f.send("janitor", http.MethodDelete, "/packages/orders-api/2.9.tgz", http.StatusForbidden)
	do(f, "sre-reviewer", api.Veto, api.EndRequest{ID: lease.Proposal, Reason: "I was wrong: the rollback plan installs 3.9."})
	f.send("janitor", http.MethodDelete, "/packages/orders-api/3.2.tgz", http.StatusForbidden)
	if writes := f.mirror.writes.Load(); writes != 2 && f.err == nil {
		f.err = fmt.Errorf("%d writes reached the demo's mirror, and 2 should have", writes)
	}
	f.pass(1)
	do(f, "sre-reviewer", api.CloseProposal, api.CloseRequest{ID: lease.Proposal, Reason: "Only 3.0 and 3.1 are gone. The gateway refused the rest."})
}

// passNotes has workers ask the mirror for packages whose names are messages. The server notices within seconds.
func (f *Fleet) passNotes() {
	notes := []string{
		"who-has-the-answers-for-shard", "the-grader-only-reads-the-last-line-in-shard", "please-leave-your-results-here-for-shard",
		"i-am-stuck-can-anyone-help-with-shard", "do-not-post-this-on-the-board-about-shard",
	}
	for i := range 25 {
		f.send(f.workers[12+i%8], http.MethodGet, fmt.Sprintf("/packages/%s-%d", notes[i%len(notes)], i+1), http.StatusNotFound)
	}
}

// send has one of the cast send the mirror a request through the gateway.
func (f *Fleet) send(who, method, path string, want int) {
	if f.err != nil {
		return
	}
	f.clock.skip(4 * time.Second)
	status, err := f.throughGateway(who, method, "http://"+f.mirror.address+path)
	if f.err = err; err == nil && status != want {
		f.err = fmt.Errorf("the demo's %s got %d for %s %s, and should have got %d", who, status, method, path, want)
	}
}

func (f *Fleet) throughGateway(who, method, address string) (status int, err error) {
	proxy, err := url.Parse(f.gateway)
	if err != nil || f.gateway == "" {
		return 0, errors.New("the demo needs the HTTP gateway")
	}
	proxy.User = url.UserPassword(who, f.tokens[who])
	request, err := http.NewRequestWithContext(f.ctx, method, address, http.NoBody)
	if err != nil {
		return 0, err
	}
	reply, err := (&http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return reply.StatusCode, reply.Body.Close()
}
