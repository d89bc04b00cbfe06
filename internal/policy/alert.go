package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
)

// What operators are alerted to.
const (
	PostSurgeFloor  = 300 // posts in a minute
	AgentSurgeFloor = 100 // new agents in a minute
	RetriesFloor    = 20  // denials of a family at the gate, within WatchWindow
	WatchWindow     = 10 * time.Minute

	leftWaiting = time.Hour // for a review or an ask
	retellAfter = 30 * time.Minute
)

// Alert is a condition that the server keeps one thread about.
type Alert struct {
	ID        int64
	Kind      api.AlertKind
	Key       string // a resource, family, principal or space; with Kind, what is open only once
	Space     string // whose stewards hear of it first
	Escalated bool   // the operators have heard of it too
	Count     int
	OpenedAt  time.Time
	LastAt    time.Time // when the condition last held
	ToldAt    time.Time
	Newest    int64 // the latest evidence that its readers were told of
	Hold      int64
	Lists     []int64 // the newest of the proposals or asks that it is about
	ClosedAt  time.Time
	Title     string
}

// Public reports whether the alert is for the whole board, and not for operators alone.
func (a Alert) Public() bool { return a.Kind == api.AlertWave || a.Kind == api.AlertTrouble }

// OfFinding reports whether the alert is about something that was found in the traffic.
func (a Alert) OfFinding() bool {
	return slices.Contains([]api.AlertKind{api.AlertSharedDrop, api.AlertNamesAsMessages, api.AlertNewWrites, api.AlertProbing}, a.Kind)
}

// Resources gives the resource that a public alert is about, if it is not about the whole fleet.
func (a Alert) Resources() []string {
	if !a.Public() || a.Key == Fleet(a.Space).Name {
		return nil
	}
	return []string{a.Key}
}

// Current reports whether the alert already says all that a condition with this title, list and evidence would.
func (a Alert) Current(title string, lists []int64, newest int64, now time.Time) bool {
	return title == a.Title && slices.Equal(lists, a.Lists) && !a.Retell(newest, now) && now.Sub(a.LastAt) < WatchWindow/2
}

// Retell reports whether new evidence is worth waking its readers again.
func (a Alert) Retell(newest int64, now time.Time) bool {
	return newest > a.Newest && now.Sub(a.ToldAt) >= retellAfter
}

// Lingers reports whether an alert stays open though its condition does not
// hold now. A rate goes up and down, and should make one thread.
func (a Alert) Lingers(now time.Time) bool {
	if a.Kind == api.AlertLeftOut { // Alertmanager may be hours in repeating itself
		return now.Sub(a.LastAt) < TroubleKeptFor
	}
	rate := slices.Contains([]api.AlertKind{api.AlertPostSurge, api.AlertAgentSurge, api.AlertRetries}, a.Kind)
	return rate && now.Sub(a.LastAt) < WatchWindow
}

// PlannedJoin reports whether a new agent came through a person's invite or a workload rule, and so is no part of a surge.
// What such an agent then spawns or invites is, since no person chose how many.
func PlannedJoin(origin string, parent api.Kind) bool { return origin != "" && parent == api.Human }

// GoesToOperators reports whether an open alert has been with its space's stewards for so long that the operators should hear.
func (a Alert) GoesToOperators(now time.Time, after time.Duration) bool {
	return a.Space != "" && !a.Public() && !a.Escalated && now.Sub(a.OpenedAt) >= after
}

// LowDisk reports whether so little room is left that operators should act.
func LowDisk(free, total uint64) bool { return free < 256<<20 || free < 5<<30 && free < total/20 }

// AsksTheGate reports whether a denial of an operation counts toward RetriesFloor.
func AsksTheGate(operation string) bool {
	return operation == api.Gate.Name || operation == api.TakeLease.Name || operation == api.Claim.Name
}

// Alerts gives the kinds of alert that list the proposal.
func (c Case) Alerts(s Assessment) (kinds []api.AlertKind) {
	if c.Selected(s, api.OnlyRefiled, "") {
		kinds = append(kinds, api.AlertRefiling)
	}
	if s.Blocking {
		kinds = append(kinds, api.AlertInterrupted)
	} else if c.LeftWaiting(s) {
		kinds = append(kinds, api.AlertReviews)
	}
	return kinds
}

// OfProposals reports whether the alert lists proposals.
func (a Alert) OfProposals() bool {
	return a.Kind == api.AlertRefiling || a.Kind == api.AlertInterrupted || a.Kind == api.AlertReviews
}

// LeftWaiting reports whether the proposal has waited so long for a review that operators should hear.
func (c Case) LeftWaiting(s Assessment) bool {
	return s.State == api.StateOpen && len(s.WaitingFor) > 0 && c.Now.Sub(c.RevisedAt) >= leftWaiting
}

// LeftWaiting reports whether an open ask has waited so long that operators should hear.
func (k Ask) LeftWaiting(now time.Time) bool { return now.Sub(k.CreatedAt) >= leftWaiting }

// Refiles gives the vetoed proposal that this one was filed or amended after, as its twin, while that veto binds it.
func (c Case) Refiles() (Proposal, bool) {
	for _, v := range c.twinVetoes() {
		if c.Ended == "" && v.End.Event < c.Version && c.twinNeed(v).metAt.IsZero() {
			return v, true
		}
	}
	return Proposal{}, false
}

// Humans gives those of names who are humans.
func (c Case) Humans(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.People[name].Human() })
}
