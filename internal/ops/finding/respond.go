package finding

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// note says in the alert's thread what an operator has done, so that the other operators know.
func note(w *engine.Writer, f policy.Finding, d board.Draft) (int64, error) {
	t, err := w.Tx.ThreadOf(f.ID)
	if err != nil {
		return 0, err
	}
	d.Thread, d.Kind = t.Thread, api.PostNotice
	post, err := board.Publish(w, d)
	return post.ID, err
}

func showNote[In any](v *engine.View, _ In, _ policy.Finding) (api.Post, error) {
	return board.ShowPost(v, v.Result, policy.Thread{})
}

func withReason(v *engine.View, id int64, reason string) (policy.Finding, error) {
	f, err := load(v, id)
	if err != nil {
		return f, err
	}
	return f, policy.Required("reason", reason)
}

func authorize(v *engine.View, in api.FindingRequest) (policy.Finding, error) {
	return withReason(v, in.ID, in.Reason)
}

func mayExpect(v *engine.View, in api.FindingRequest) (policy.Finding, error) {
	f, err := authorize(v, in)
	if err != nil {
		return f, err
	}
	return f, f.MayExpect(v.Actor)
}

// deny is a stop. It changes a route, and so is for operators alone.
var deny = &engine.Op[api.DenyFindingRequest, api.Post, policy.Finding]{
	Route: api.DenyFinding, Access: policy.OperatorOnly, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.DenyFindingRequest) (policy.Finding, error) {
		return withReason(v, in.ID, in.Reason)
	},
	Apply: func(w *engine.Writer, in api.DenyFindingRequest, f policy.Finding) (int64, error) {
		patterns, err := f.Deny(in.Requests)
		if err != nil {
			return 0, err
		}
		if err := govern.DenyRequests(w, f.Resource, patterns); err != nil {
			return 0, err
		}
		return note(w, f, board.Draft{Event: &event.PlaceDenied{}, Texts: event.Texts{event.Reason(in.Reason), event.Notice(
			"%s had the route of %s refuse %s. That binds at the gateway, and where a proxy asks the gate. Add it to any file that declares the route.",
			w.Actor.Name(), f.Resource, words.Quote(strings.Join(patterns, ", ")))}})
	},
	Show: showNote[api.DenyFindingRequest],
}

var expect = &engine.Op[api.FindingRequest, api.Post, policy.Finding]{
	Route: api.ExpectFinding, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: mayExpect,
	Apply: func(w *engine.Writer, in api.FindingRequest, f policy.Finding) (int64, error) {
		if f.Expected != 0 {
			return 0, api.Errorf(api.CodeConflict, "the place of finding %d is expected already", f.ID).WithHint("There is nothing to do.")
		}
		id, err := note(w, f, board.Draft{Event: &event.PlaceExpected{}, Texts: event.Texts{
			event.Reason(in.Reason), event.Notice("%s marked this as expected %s. It will stay quiet.", w.Actor.Name(), where(f.Finding)),
		}})
		if err != nil {
			return 0, err
		}
		if err := w.Tx.SetExpected(f.ID, id); err != nil {
			return 0, err
		}
		a, err := w.Tx.Alert(f.ID)
		if err != nil || !a.ClosedAt.IsZero() {
			return id, err
		}
		return id, oversight.EndAlert(w, a, "This is expected: "+a.Title)
	},
	Show: showNote[api.FindingRequest],
}

var watchAgain = &engine.Op[api.FindingRequest, api.Post, policy.Finding]{
	Route: api.WatchFinding, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: mayExpect,
	Apply: func(w *engine.Writer, in api.FindingRequest, f policy.Finding) (int64, error) {
		if f.Expected == 0 {
			return 0, api.Errorf(api.CodeConflict, "the place of finding %d is not marked as expected", f.ID).WithHint("There is nothing to undo.")
		}
		if err := w.Tx.SetExpected(f.ID, 0); err != nil {
			return 0, err
		}
		return note(w, f, board.Draft{Event: &event.PlaceWatched{}, Texts: event.Texts{
			event.Reason(in.Reason), event.Notice("%s no longer expects this. The alert opens again if it goes on.", w.Actor.Name()),
		}})
	},
	Show: showNote[api.FindingRequest],
}
