package board

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Draft is an event that is also a post.
type Draft struct {
	Event    event.Post
	Target   event.Target // its thread, unless set
	Texts    event.Texts
	ByServer bool

	Thread  policy.Thread // without an id, the post starts it
	Kind    api.PostKind
	ReplyTo int64
	To      []policy.Recipient // besides those it mentions and the thread's followers
	ToAll   api.ItemKind       // if set, it reaches all who can read its thread, as this
	Aside   bool               // it reaches only To, and not the followers
	Quiet   bool               // it reaches no inbox, and no moderator
	Files   []int64            // the author's uploads, to attach

	importedAt time.Time
	space      string
}

// Published is a post that was just made.
type Published struct {
	store.Post
	warnings []string
	reached  []policy.Recipient
	crowded  bool // it reaches its thread's followers too, who are not in reached
	suspect  bool // a moderator must see it, and it may be hidden
}

// Suspect is raised for a post that a filter or a flag has caught.
type Suspect struct {
	Post int64
	policy.Screening
}

// Publish screens a draft, logs it, puts it in its thread, and delivers it.
func Publish(w *engine.Writer, d Draft) (p Published, err error) {
	spaces, err := w.Tx.SpaceNames()
	if err != nil {
		return p, err
	}
	starts := d.Thread.ID == 0
	if d.space = d.Thread.In(spaces); starts {
		d.Thread.ID, d.Thread.Kind = w.NextID(), d.Kind
	}
	if starts && d.Thread.Direct() {
		d.Thread.Space = d.space
	}
	screened, err := w.Screen(d.Texts, policy.Place{Board: d.Thread.Board, Post: true})
	if err != nil {
		return p, err
	}
	posted := d.Event.AsPost()
	if !d.Quiet {
		if posted.Mentions, p.warnings, err = mentioned(w.View, screened.Get(event.TextBody), d.Thread); err != nil {
			return p, err
		}
	}
	if posted.Files, err = attach(w, d.Files); err != nil {
		return p, err
	}
	if p.Post, err = add(w, d, screened, starts); err != nil || d.Quiet {
		return p, err
	}
	p.suspect = raiseIfSuspect(w, p.ID, screened)
	if p.reached, p.crowded, err = deliver(w, d, p.Post, starts); err != nil {
		return p, err
	}
	return p, broadcast(w, d, p.Post, starts)
}

func add(w *engine.Writer, d Draft, screened engine.Screened, starts bool) (p store.Post, err error) {
	p = store.Post{
		Thread: d.Thread.ID, Kind: d.Kind, ReplyTo: d.ReplyTo, ImportedAt: d.importedAt, HasFiles: len(d.Files) > 0,
		Actor: w.Decider(d.ByServer).By, At: w.Now,
		Title: screened.Get(event.TextTitle), Body: screened.Get(event.TextBody), Notice: screened.Get(event.TextNotice),
	}
	if d.Target == "" {
		d.Target = event.OnThread.ID(d.Thread.ID)
	}
	if p.ID, err = w.LogScreened(engine.Entry{Event: d.Event, Target: d.Target, ByServer: d.ByServer, Space: d.space}, screened); err != nil {
		return p, err
	}
	if starts {
		if err := w.Tx.AddThread(d.Thread); err != nil {
			return p, err
		}
	}
	return p, w.Tx.AddPost(p)
}

func raiseIfSuspect(w *engine.Writer, post int64, screened engine.Screened) bool {
	if screened.Review == "" {
		return false
	}
	w.Raise(Suspect{Post: post, Screening: screened.Screening})
	return true
}

// Tell sends the server's notice to principals, in a direct thread of its own for those of each space.
func Tell(w *engine.Writer, names []string, e event.Post, target event.Target, texts ...event.Text) error {
	spaces, err := w.Tx.SpaceNames()
	if err != nil {
		return err
	}
	for _, names := range spaces.Apart(names) {
		t := policy.Thread{Members: names}
		if kind, name := target.Split(); kind == event.OnPrincipal { // to a person, of a member
			t.Space = spaces.Of(name)
		}
		e.AsPost().To = names
		d := Draft{Event: e, Target: target, Texts: texts, ByServer: true, Thread: t, Kind: api.PostNotice, To: policy.Recipients(api.ItemAlert, names...)}
		if _, err := Publish(w, d); err != nil {
			return err
		}
	}
	return nil
}
