// Package gateway owns what both of the gateway's protocols share: asking the gate,
// cutting what it no longer allows, dialling under the address rule, and the authority.
//
// It speaks to no client. Its rules are in policy.
package gateway

import (
	"context"
	"net"
	"net/netip"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/traffic"
)

// Options configures a Gateway.
type Options struct {
	// Addresses is where clients find it. It is empty where the gateway is off.
	Addresses api.Gateway
	// Listening is every address that this node listens on, none of which is ever dialled.
	Listening []netip.AddrPort
	// Each and All are the most passages that one principal, and the node, may have open. Zero is no limit.
	Each, All int
	Resolver  *net.Resolver // the system's if nil
}

// Gateway is one node's.
type Gateway struct {
	engine    *engine.Engine
	recorder  *traffic.Recorder
	counts    *govern.GateCounts
	opts      Options
	authority func() (*authority, error)
	upstreams sync.Map // the latest *Upstream, by resource

	mu       sync.Mutex
	open     map[*Passage]struct{}
	openOf   map[string]int
	watching bool
	closed   bool
	watcher  sync.WaitGroup
}

// New makes a gateway, which does nothing until a client comes.
func New(e *engine.Engine, recorder *traffic.Recorder, counts *govern.GateCounts, opts Options) *Gateway {
	return &Gateway{
		engine: e, recorder: recorder, counts: counts, opts: opts, open: map[*Passage]struct{}{}, openOf: map[string]int{},
		authority: sync.OnceValues(func() (*authority, error) { return newAuthority(e.Secret) }),
	}
}

// Feature gives the gateway's operations.
func (g *Gateway) Feature() engine.Feature {
	return engine.Feature{Operations: []engine.Operation{g.getCA()}}
}

// Open gives how many passages are open.
func (g *Gateway) Open() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return int64(len(g.open))
}

// Close cuts every passage, and refuses any more.
func (g *Gateway) Close() {
	g.mu.Lock()
	g.closed = true
	for p := range g.open {
		p.cut(errStopping)
	}
	g.mu.Unlock()
	g.watcher.Wait()
}

var errStopping = engine.Busy("the gateway is stopping")

// Caller is who has connected.
type Caller struct {
	Token   string
	Address string // which stands for it on the record if the token is no good
}

// Authenticate checks only that a token is good.
func (g *Gateway) Authenticate(ctx context.Context, token string) error {
	return g.engine.Authenticate(ctx, engine.Call{Token: token})
}
