package policy

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
)

const (
	askedTTL    = time.Hour
	maxAskedTTL = 30 * day
)

// Ask is a direct thread that waits for a human.
type Ask struct {
	ID         int64
	Kind       api.AskKind
	State      api.AskState
	Asker      string
	Scopes     Scopes
	Hosts      []AskedHost
	TTL        time.Duration
	Action     int64
	Escalated  bool
	Answer     int64 // the post
	AnsweredBy string
	Until      time.Time
	CreatedAt  time.Time

	Reason, AnswerText string
}

// AskedHost is a host that an ask is for, with the resource whose use reaches it.
type AskedHost struct {
	Pattern  string `json:"pattern"`
	Resource string `json:"resource"`
	New      bool   `json:"new,omitempty"` // no route names it, so a grant makes the resource and its route
}

// HostPatterns gives the hosts that are asked for.
func (k Ask) HostPatterns() (patterns []string) {
	for _, h := range k.Hosts {
		patterns = append(patterns, h.Pattern)
	}
	return patterns
}

// NewHosts gives the hosts that only an operator can grant.
func (k Ask) NewHosts() []AskedHost {
	return slices.DeleteFunc(slices.Clone(k.Hosts), func(h AskedHost) bool { return !h.New })
}

// NewAsk gives a's ask, for scopes and hosts. It goes straight to the operators if it needs
// a new route, if a has no sponsor but itself, or if it is an appeal that no steward can hear.
func NewAsk(a Actor, in api.AskRequest, scopes Scopes, hosts []AskedHost, hasStewards bool) (Ask, error) {
	for _, h := range hosts {
		scopes = scopes.With(Scope{Use, h.Resource})
	}
	ask := Ask{Kind: api.AskQuestion, State: api.AskOpen, Asker: a.Name(), Scopes: scopes, Hosts: hosts, Action: in.Action, CreatedAt: a.Now}
	switch {
	case len(scopes) > 0 && in.Action != 0:
		return ask, api.Invalid("action", "cannot go with scopes; ask twice")
	case len(scopes) > 0:
		ask.Kind, ask.TTL = api.AskScope, cmp.Or(in.TTL.Std(), askedTTL)
	case in.Action != 0:
		ask.Kind = api.AskAppeal
	case in.Kind == api.AskScope:
		return ask, api.Invalid("scopes", "must name what you need, such as use:staging-db")
	case in.Kind == api.AskAppeal:
		return ask, api.Invalid("action", "must be the id of the action to appeal")
	case in.Kind == api.AskConcern:
		ask.Kind = api.AskConcern
	}
	ask.Escalated = ask.Kind == api.AskAppeal && !hasStewards || a.Human() || len(ask.NewHosts()) > 0
	for _, s := range scopes {
		if s.Verb.forPeople() && !a.Human() {
			return ask, api.Invalid("scopes", "cannot hold %s, which only a human may have", s.Verb)
		}
		if !a.Token.allows(s) {
			return ask, api.Errorf(api.CodeConflict, "this token is narrowed, so a grant of %s would not reach it", s).
				WithHint("Ask again without scopes, for a wider token.")
		}
	}
	return ask, checkAskedTTL(ask.TTL)
}

func checkAskedTTL(ttl time.Duration) error {
	if ttl > maxAskedTTL {
		return api.Invalid("ttl", "may be at most %s", api.Duration(maxAskedTTL))
	}
	return nil
}

// Visible reports whether a may know of the ask.
func (k Ask) Visible(a Actor, asker Lineage) bool {
	return !a.overlooks(asker.Space()) && (a.Name() == k.Asker || a.Name() == asker.Sponsor() || a.Stewards(asker.Space()))
}

// MayAnswer says whether a may answer: the asker's sponsor may, but not an appeal, and so may those in charge of it.
func (k Ask) MayAnswer(a Actor, asker Lineage) error {
	if a.Stewards(asker.Space()) || a.Name() == asker.Sponsor() && a.Name() != k.Asker && k.Kind != api.AskAppeal {
		return MayOversee(a, asker)
	}
	return api.Errorf(api.CodeForbidden, "%s may not answer ask %d", a.Name(), k.ID).WithHint("Wait for a sponsor or an operator.")
}

// FirstTold gives who hears of a new ask: the stewards of the asker's space or else its sponsor, and the operators if it has gone to them.
func (k Ask) FirstTold(asker Lineage, stewards, operators []string) []string {
	names := slices.Clone(stewards)
	if !asker.Human() && len(stewards) == 0 {
		names = append(names, asker.Sponsor())
	}
	if k.Escalated {
		names = append(names, operators...)
	}
	return names
}

// Lacking gives the ancestors that must get the scopes too, or the asker would gain nothing.
func (k Ask) Lacking(asker Lineage, until time.Time) Lineage {
	return slices.DeleteFunc(slices.Clone(asker[1:]), func(p Principal) bool {
		return !slices.ContainsFunc(k.Scopes, func(s Scope) bool { return !p.keeps(s, until) })
	})
}

// Close gives the ask as a's answer leaves it. A grant always expires, and no later than a's own.
func (k Ask) Close(a Actor, asker Lineage, grant bool, ttl time.Duration) (Ask, error) {
	if k.State != api.AskOpen {
		return k, api.Errorf(api.CodeConflict, "ask %d was %s by %s", k.ID, k.State, k.AnsweredBy).WithHint("Reply in its thread if there is more to say.")
	}
	k.State, k.AnsweredBy = api.AskAnswered, a.Name()
	switch {
	case k.Kind != api.AskScope && grant:
		return k, api.Invalid("grant", "is only for an ask for scopes")
	case grant:
		return k.granted(a, asker, cmp.Or(ttl, k.TTL))
	case k.Kind == api.AskScope:
		k.State = api.AskDeclined
	}
	return k, nil
}

func (k Ask) granted(a Actor, asker Lineage, ttl time.Duration) (Ask, error) {
	if err := NotRetired(asker); err != nil {
		return k, err
	}
	if err := checkAskedTTL(ttl); err != nil {
		return k, err
	}
	if err := mayGive(a, asker.Self().Kind, k.Scopes); err != nil {
		return k, err
	}
	if len(k.NewHosts()) > 0 && !a.Operator() {
		return k, api.Errorf(api.CodeForbidden, "ask %d needs a new route, which only an operator may set", k.ID).WithHint("The operators have it too.")
	}
	k.State, k.Until = api.AskGranted, a.Now.Add(ttl)
	for _, s := range k.Scopes {
		k.Until = firstEnd(k.Until, a.until(s))
	}
	return k, nil
}

// ClosedByReply reports whether a's reply in its thread answers the ask. One for scopes needs a yes or a no.
func (k Ask) ClosedByReply(a Actor, asker Lineage) bool {
	return k.State == api.AskOpen && k.Kind != api.AskScope && k.MayAnswer(a, asker) == nil
}
