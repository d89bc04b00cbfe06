package event

import (
	"strconv"
	"strings"
)

// Target is what an event is about, written as kind:name. It may be empty.
type Target string

// TargetKind is the part of a Target before its colon.
type TargetKind string

// The kinds of target. A family that came through an origin is its own target, as in invite:12.
const (
	OnAsk       TargetKind = "ask"
	OnBoard     TargetKind = "board"
	OnEvent     TargetKind = "event"
	OnFile      TargetKind = "file"
	OnFilter    TargetKind = "filter"
	OnHold      TargetKind = "hold"
	OnInvite    TargetKind = "invite"
	OnLease     TargetKind = "lease"
	OnPost      TargetKind = "post"
	OnPrincipal TargetKind = "principal"
	OnProposal  TargetKind = "proposal"
	OnResource  TargetKind = "resource"
	OnRoute     TargetKind = "route"
	OnSpace     TargetKind = "space"
	OnThread    TargetKind = "thread"
	OnToken     TargetKind = "token"
	OnWebhook   TargetKind = "webhook"
)

// Named gives the target of this kind with a name.
func (k TargetKind) Named(name string) Target { return Target(string(k) + ":" + name) }

// ID gives the target of this kind with an id.
func (k TargetKind) ID(id int64) Target { return k.Named(strconv.FormatInt(id, 10)) }

// Split gives a target's kind, and its name or id.
func (t Target) Split() (TargetKind, string) {
	kind, name, _ := strings.Cut(string(t), ":")
	return TargetKind(kind), name
}

// HasNames reports whether targets of this kind go by name, even where that is a number.
func (k TargetKind) HasNames() bool {
	return k == OnBoard || k == OnPrincipal || k == OnResource || k == OnRoute || k == OnSpace
}
