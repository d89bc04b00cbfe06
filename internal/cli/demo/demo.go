// Package demo plays a scripted fleet against a server, through the same API as
// any agent. It runs no command, and must not reach the engine or the store.
package demo

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/fault"
)

// prologue is about how long the fleet has been at work when the visitor arrives.
const prologue = time.Hour

// Clock starts in the past, and the script moves it to the present. The server must use it.
type Clock struct {
	clockwork.Clock
	behind atomic.Int64
}

// NewClock gives a clock that is an hour behind.
func NewClock() *Clock {
	c := &Clock{Clock: clockwork.NewRealClock()}
	c.behind.Store(int64(prologue))
	return c
}

// Now gives the time in the script.
func (c *Clock) Now() time.Time { return c.Clock.Now().Add(-time.Duration(c.behind.Load())) }

// Since gives the time from t to Now.
func (c *Clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Until gives the time from Now to t.
func (c *Clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

func (c *Clock) skip(d time.Duration) { c.behind.Store(max(0, c.behind.Load()-int64(d))) }

// Fleet is the cast, and how far the script has come.
type Fleet struct {
	Waiting  int64 // the proposal that waits for the visitor
	Vetoed   int64 // the proposal whose writes the gateway stopped
	Backfill int64 // the task that is done once the visitor has approved

	ctx     context.Context
	clock   *Clock
	url     string
	gateway string // the proxy's URL
	mirror  *mirror
	tokens  map[string]string
	as      map[string]*client.Client
	workers []string
	standup int64 // the thread where workers report
	reports int
	reruns  int
	shard   *api.Task // that a worker has
	beats   int
	doneAt  int // the beat at which the visitor's proposal ends
	work    []api.Lease
	err     error // the first step that failed; later ones are skipped
}

const operator = "operator"

// Start plays the fleet's first hour at once, on a server that is new and has the HTTP gateway on.
func Start(ctx context.Context, operatorClient *client.Client, clock *Clock) (*Fleet, error) {
	f := &Fleet{ctx: ctx, clock: clock, url: operatorClient.URL(), as: map[string]*client.Client{operator: operatorClient}}
	f.tokens, f.gateway = map[string]string{}, do(f, operator, api.GetStatus, api.None{}).Gateway.HTTP
	var err error
	if f.mirror, err = startMirror(ctx); err != nil {
		return nil, err
	}
	for _, scene := range []func(){f.assemble, f.talk, f.routineChange, f.vetoedChange, f.vetoedWrite, f.flood, f.resetWave, f.heldChange, f.divideWork, f.separateRun, f.passNotes, f.present} {
		scene()
	}
	clock.skip(prologue)
	return f, f.err
}

// do has one of the cast call a route.
func do[In, Out any](f *Fleet, who string, route api.Route[In, Out], in In) (out Out) {
	if f.err == nil {
		var err error
		if out, err = client.Call(f.ctx, f.as[who], route, in); err != nil {
			f.err = fault.Within(err, "the demo's %s could not %s", who, route.Name)
		}
	}
	return out
}

// try is for a call that the server may refuse, as the script or the visitor intends.
func try[In, Out any](f *Fleet, who string, route api.Route[In, Out], in In) (out Out, ok bool) {
	if f.err != nil {
		return out, false
	}
	out, err := client.Call(f.ctx, f.as[who], route, in)
	return out, err == nil
}

func (f *Fleet) enter(s api.Spawned) {
	f.as[s.Name] = client.New(f.url, s.Token, client.WithRetries(0))
	f.tokens[s.Name] = s.Token
}

func (f *Fleet) reply(who string, to int64, body string) int64 {
	f.clock.skip(9 * time.Second)
	return do(f, who, api.CreatePost, api.PostRequest{ReplyTo: to, Body: body}).ID
}

func (f *Fleet) upload(who, name, content string) (file api.File) {
	if f.err == nil {
		file, f.err = client.Upload(f.ctx, f.as[who], api.UploadRequest{Name: name}, strings.NewReader(content))
	}
	return file
}
