package engine

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// Writer is a View that can change things, within a batch.
type Writer struct {
	*View
	batch *batch

	happenings []happening // that features have yet to react to
	afterStep  []func()
	patience   time.Duration
	refusal    error
	dryRun     bool
	fruitful   bool // Apply ran, and changed something
}

type happening struct {
	id   int64
	what any
}

// Entry is an event that is about to be logged.
type Entry struct {
	Event  event.Event
	Target event.Target
	Texts  event.Texts
	// Space is needed only where neither its actor nor its target is in the space that it belongs to.
	Space string
	// ByServer says that it is the server's doing, though a caller's act may have led to it.
	ByServer bool
}

// NextID is the id that the next event will get.
func (w *Writer) NextID() int64 { return w.batch.head.LastID + 1 }

// TakeID uses up an id for something that is no event.
func (w *Writer) TakeID() int64 {
	w.batch.head.LastID, w.batch.head.LastAt = w.NextID(), w.Now
	return w.batch.head.LastID
}

// Head is the end of the log, with what the batch has added so far.
func (w *Writer) Head() store.Head { return w.batch.head }

// BeginNewLog has the log go on under a new name, which it gives, with ids after lastID.
func (w *Writer) BeginNewLog(lastID int64) string {
	w.batch.head.LastID, w.batch.head.Origin = lastID, newOrigin()
	return w.batch.head.Origin
}

// Decider gives who an entry is logged under.
func (w *Writer) Decider(byServer bool) policy.Decider {
	if byServer || w.Actor.Lineage == nil {
		return policy.Decider{By: policy.SystemName}
	}
	return w.Actor.Decider()
}

// Stop says who is stopping something with the next event. Its reason is that event's text.
func (w *Writer) Stop() policy.Stop {
	return policy.Stop{Decider: w.Decider(false), Event: w.NextID(), At: w.Now}
}

// Log screens an entry's texts and appends it, and gives its id. If it fails, so does the change.
func (w *Writer) Log(e Entry) (int64, error) {
	screened, err := w.Screen(e.Texts, policy.Place{})
	if err != nil {
		return 0, err
	}
	return w.LogScreened(e, screened)
}

// LogScreened is Log for an entry whose texts have been screened for the place where they go.
func (w *Writer) LogScreened(e Entry, screened Screened) (int64, error) {
	actor, token := w.Decider(e.ByServer).By, w.Actor.Token.ID
	if actor == policy.SystemName {
		token = 0
	}
	return w.append(actor, token, e, screened.texts)
}

func (w *Writer) append(actor string, token int64, e Entry, texts event.Texts) (int64, error) {
	action := event.Action(e.Event)
	if action == "" {
		return 0, fmt.Errorf("the event %T has no action", e.Event)
	}
	details, err := json.Marshal(e.Event)
	if err != nil {
		return 0, err
	}
	space, err := w.spaceOf(actor, e)
	if err != nil {
		return 0, err
	}
	head := &w.batch.head
	logged := ledger.Event{
		ID: w.TakeID(), Index: head.Tree.Size, Time: w.Now,
		Actor: actor, Token: token, Action: action, Target: string(e.Target), Details: details,
	}
	for _, t := range texts {
		if t.Name != "" && t.Body != "" {
			logged.Texts = append(logged.Texts, ledger.NewText(t.Name, t.Body))
		}
	}
	if err := w.fileConcerns(logged.ID, actor, e); err != nil {
		return 0, err
	}
	w.raise(logged.ID, e.Event)
	return logged.ID, w.Tx.AddEvent(store.Event{Event: logged, Hashes: head.Tree.Append(logged.Leaf()), Space: space})
}

// Raise has features react to something that is not logged.
func (w *Writer) Raise(what any) { w.raise(0, what) }

func (w *Writer) raise(id int64, what any) {
	if w.Engine.registry.reactions[reflect.TypeOf(what)] != nil {
		w.happenings = append(w.happenings, happening{id, what})
	}
}

// react runs the reactions to all that has happened, and to what they cause in turn.
func (w *Writer) react() error {
	for len(w.happenings) > 0 {
		h := w.happenings[0]
		w.happenings = w.happenings[1:]
		for _, reaction := range w.Engine.registry.reactions[reflect.TypeOf(h.what)] {
			if err := reaction.run(w, h.id, h.what); err != nil {
				return err
			}
		}
	}
	return nil
}

// Wake has those who wait on the topics look again, after the commit.
func (w *Writer) Wake(topics ...string) { w.batch.topics = append(w.batch.topics, topics...) }

// AfterStep has f run once the call's step can no longer yield, for a change in memory that must not be made twice.
func (w *Writer) AfterStep(f func()) { w.afterStep = append(w.afterStep, f) }

// Refuse answers the call with a refusal, and yet keeps what Apply has written.
func (w *Writer) Refuse(refusal error) { w.refusal = refusal }

// DryRun has the change undone once it has been shown. It thereby meets every check that the real one would.
func (w *Writer) DryRun() { w.dryRun = true }

// Patience is how much longer the call will wait.
func (w *Writer) Patience() time.Duration { return w.patience }
