//go:build linux

package faults

import (
	"fmt"

	"github.com/anishathalye/porcupine"
)

const (
	clients = 8
	nobody  = -1
)

// request is an operation on one resource. Each client has a proposal on it, and a token that can be revoked.
type request struct {
	op  string
	who int // whose lease, proposal or token
}

type answer string

const (
	yes     answer = "yes"
	no      answer = "no"
	revoked answer = "revoked"
	// revokedOnRetry follows an attempt that may have been stored.
	revokedOnRetry answer = "revoked on a retry"
)

// resource is all that one server with no faults would have to remember.
type resource struct {
	holder, blocker int
	running         bool // the lease is the holder's proposal's
	holds           int
	ended, revoked  [clients]bool
}

func (s resource) after(r request) (resource, answer) {
	switch r.op {
	case "gate":
		if s.revoked[r.who] {
			return s, revoked
		}
		if s.holder != r.who || s.holds > 0 {
			return s, no
		}
	case "lease", "lease-proposal":
		if s.revoked[r.who] {
			return s, revoked
		}
		if s.holder != nobody || s.blocker != nobody || s.holds > 0 || r.op == "lease-proposal" && s.ended[r.who] {
			return s, no
		}
		s.holder, s.running = r.who, r.op == "lease-proposal"
	case "release":
		if s.holder != r.who {
			return s, no
		}
		s.ended[r.who] = s.ended[r.who] || s.running
		s.holder, s.running = nobody, false
	case "veto":
		if s.ended[r.who] {
			return s, no
		}
		if s.ended[r.who] = true; s.running && s.holder == r.who {
			s.holder, s.running, s.blocker = nobody, false, r.who
		}
	case "close":
		if s.blocker != r.who {
			return s, no
		}
		s.blocker = nobody
	case "hold":
		s.holds++
	case "lift":
		s.holds--
	case "revoke":
		s.revoked[r.who] = true
	}
	return s, yes
}

func model() porcupine.Model {
	m := porcupine.NondeterministicModel{
		Init: func() []any { return []any{resource{holder: nobody, blocker: nobody}} },
		Step: func(state, input, output any) []any {
			next, want := state.(resource).after(input.(request))
			if want == output || output == revokedOnRetry && want != no {
				return []any{next}
			}
			return nil
		},
		DescribeOperation: func(input, output any) string { return fmt.Sprint(input, output) },
	}
	return m.ToModel()
}
