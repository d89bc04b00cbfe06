package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/secrets"
)

// entry is an event that is about to be logged.
type entry struct {
	action  string
	target  string
	details details
	texts   []text
	system  bool // the server's doing, though a caller's act led to it
}

// details are the structured facts of an event. They cannot be erased, so no free text goes here.
type details struct {
	Kind       api.Kind         `json:"kind,omitempty"`
	Parent     string           `json:"parent,omitempty"`
	Family     string           `json:"family,omitempty"`
	Principal  string           `json:"principal,omitempty"`
	Scopes     []string         `json:"scopes,omitzero"`
	Removed    []string         `json:"removed,omitempty"`
	Board      string           `json:"board,omitempty"`
	ReplyTo    int64            `json:"reply_to,omitempty"`
	To         []string         `json:"to,omitempty"`
	Mentions   []string         `json:"mentions,omitempty"`
	Origin     string           `json:"origin,omitempty"`
	Files      []int64          `json:"files,omitempty"`
	SHA256     string           `json:"sha256,omitempty"`
	Size       int64            `json:"size,omitempty"`
	ImportedAt time.Time        `json:"imported_at,omitzero"`
	Charter    bool             `json:"charter,omitempty"`
	PostKind   api.PostKind     `json:"post_kind,omitempty"`
	Prefix     string           `json:"prefix,omitempty"`
	Retires    bool             `json:"retires,omitempty"`
	Ask        api.AskKind      `json:"ask,omitempty"`
	Action     int64            `json:"action,omitempty"`
	Effect     api.FilterEffect `json:"effect,omitempty"`
	Erased     []int64          `json:"erased,omitempty"`
	Pins       []api.Pinned     `json:"pins,omitempty"`
	Alert      api.AlertKind    `json:"alert,omitempty"`
	Awaits     []string         `json:"awaits,omitempty"` // the humans who are asked to review
	StartsAt   time.Time        `json:"starts_at,omitzero"`
	Host       string           `json:"host,omitempty"`
	Events     []string         `json:"events,omitempty"`
	Archived   bool             `json:"archived,omitempty"`
	Policy     *api.Policy      `json:"policy,omitempty"`
	Resources  []string         `json:"resources,omitempty"`
	Paths      []string         `json:"paths,omitempty"`
	Duration   api.Duration     `json:"duration,omitempty"`
	Revision   int              `json:"revision,omitempty"`
	Waives     bool             `json:"waives,omitempty"`
	Hold       int64            `json:"hold,omitempty"`
	Lease      int64            `json:"lease,omitempty"`
	Shared     bool             `json:"shared,omitempty"`
	ExpiresAt  time.Time        `json:"expires_at,omitzero"`
	Outcome    api.Outcome      `json:"outcome,omitempty"`
	ExitCode   *int             `json:"exit_code,omitempty"`
	Operation  string           `json:"operation,omitempty"`
	Code       api.Code         `json:"code,omitempty"`
	Count      int              `json:"count,omitempty"`
}

// text is words to keep under a name. field is the input that they came from,
// or "" for the server's own.
type text struct{ name, field, body string }

func reason(body string) text { return text{store.TextBody, "reason", body} }

func notice(format string, args ...any) text {
	return text{name: store.TextNotice, body: fmt.Sprintf(format, args...)}
}

func target[ID string | int64](kind string, id ID) string { return fmt.Sprintf("%s:%v", kind, id) }

func required(field, value string) error {
	if strings.TrimSpace(value) == "" {
		return api.Invalid(field, "must not be empty")
	}
	return nil
}

// checkTexts is passed by every text that a principal stores.
func (v *view) checkTexts(texts []text) error {
	for _, t := range texts {
		switch limit := v.core.limits.PostBytes; {
		case t.field == "":
		case len(t.body) > limit:
			e := api.Errorf(api.CodeTooLarge, "%s is %d bytes, and the limit is %d", t.field, len(t.body), limit)
			e.Field = t.field
			return e.WithHint("Shorten it, or send it in parts.")
		case !utf8.ValidString(t.body):
			return api.Invalid(t.field, "is not valid UTF-8")
		case strings.ContainsRune(t.body, 0):
			return api.Invalid(t.field, "contains a NUL character")
		default:
			if err := v.refuseSecret(t.field, secrets.Find(t.body)); err != nil {
				return err
			}
		}
	}
	return nil
}

// nextID is the id that the next event will get.
func (w *writer) nextID() int64 { return w.batch.head.LastID + 1 }

// author gives the name and token under which an entry is logged.
func (w *writer) author(e entry) (string, int64) {
	if e.system || w.actor.Lineage == nil {
		return policy.SystemName, 0
	}
	return w.actor.Name(), w.actor.Token.ID
}

// stop says who is stopping something with the next event, and why.
func (w *writer) stop(why string) policy.Stop {
	by := policy.Decider{By: policy.SystemName}
	if w.actor.Lineage != nil {
		by = w.actor.Decider()
	}
	return policy.Stop{Decider: by, Event: w.nextID(), At: w.now, Reason: why}
}

// log appends an event, and gives its id. If it fails, so does the change.
func (w *writer) log(e entry) (int64, error) {
	actor, token := w.author(e)
	return w.logAs(actor, token, e)
}

func (w *writer) logAs(actor string, token int64, e entry) (int64, error) {
	if !w.changing {
		return 0, fmt.Errorf("%s is logged outside once, and would be repeated by a retry", e.action)
	}
	facts, err := json.Marshal(e.details)
	if err = cmp.Or(err, w.checkTexts(e.texts)); err != nil {
		return 0, err
	}
	// Paths and patterns are a principal's words too, and cannot be erased.
	if d := e.details; token != 0 && (d.Paths != nil || d.Policy != nil || d.Pins != nil) {
		if err := w.refuseSecret("a path or pattern", secrets.Find(string(facts))); err != nil {
			return 0, err
		}
	}
	head := &w.batch.head
	event := ledger.Event{
		ID: w.nextID(), Index: head.Tree.Size, Time: w.now,
		Actor: actor, Token: token, Action: e.action, Target: e.target, Details: facts,
	}
	for _, t := range e.texts {
		if t.body != "" {
			event.Texts = append(event.Texts, ledger.NewText(t.name, t.body))
		}
	}
	head.LastID, head.LastAt = event.ID, w.now
	return event.ID, w.tx.AddEvent(store.Event{Event: event, Hashes: head.Tree.Append(event.Leaf())})
}
