package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// draft is an event that is also a post.
type draft struct {
	entry
	thread     policy.Thread // without an id, the post starts it
	kind       api.PostKind
	pace       policy.Pace // of the thread
	replyTo    int64
	to         []recipient  // besides those it mentions and the thread's followers
	toAll      api.ItemKind // if set, it reaches all who can read its thread, as this
	quiet      bool         // it reaches no inbox
	files      []int64      // the author's uploads, to attach
	importedAt time.Time
}

func (e entry) text(name string) string {
	if i := slices.IndexFunc(e.texts, func(t text) bool { return t.name == name }); i >= 0 {
		return e.texts[i].body
	}
	return ""
}

// published is a post that was just made.
type published struct {
	store.Post
	warnings []string
	reached  []string // whose inboxes
	screened bool     // it was queued for a moderator, and may be hidden
}

// publish logs a draft, puts it in its thread, and delivers it.
func (w *writer) publish(d draft) (p published, err error) {
	starts := d.thread.ID == 0
	if starts {
		d.thread.ID, d.thread.Kind = w.nextID(), d.kind
	}
	if d.target == "" {
		d.target = target("thread", d.thread.ID)
	}
	if !d.quiet {
		if d.details.Mentions, p.warnings, err = w.mentioned(d.text(store.TextBody), d.thread); err != nil {
			return p, err
		}
	}
	if d.details.Files, err = w.attach(d.files); err != nil {
		return p, err
	}
	author, _ := w.author(d.entry)
	p.Post = store.Post{
		Thread: d.thread.ID, Kind: d.kind, ReplyTo: d.replyTo, ImportedAt: d.importedAt, Actor: author, At: w.now,
		Title: d.text(store.TextTitle), Body: d.text(store.TextBody), Notice: d.text(store.TextNotice), HasFiles: len(d.files) > 0,
	}
	if p.ID, err = w.log(d.entry); err != nil {
		return p, err
	}
	if starts {
		if err := w.tx.AddThread(d.thread); err != nil {
			return p, err
		}
	}
	if err := w.tx.AddPost(p.Post); err != nil || d.quiet {
		return p, err
	}
	p.reached, err = w.deliver(d, p.Post, starts)
	return p, cmp.Or(err, w.broadcast(d, p.Post, starts))
}

// mentioned gives those whom body mentions and who can read the thread. The
// warning is the same for a name that is unknown and one that cannot read.
func (v *view) mentioned(body string, t policy.Thread) (names, warnings []string, err error) {
	mentions := policy.Mentions(body)
	if len(mentions) == 0 {
		return nil, nil, nil
	}
	if len(mentions) > policy.MaxMentions {
		mentions = mentions[:policy.MaxMentions]
		warnings = append(warnings, fmt.Sprintf("only the first %d mentions notify anyone", policy.MaxMentions))
	}
	resources, err := v.resources(t.Resources)
	if err != nil {
		return nil, nil, err
	}
	for _, mention := range mentions {
		meant, err := v.meantBy(mention)
		if err != nil {
			return nil, nil, err
		}
		before := len(names)
		for _, a := range meant {
			if a.State() != api.Retired && t.Readable(a, resources) {
				names = append(names, a.Name())
			}
		}
		if len(names) == before {
			warnings = append(warnings, fmt.Sprintf("@%s was not notified: nobody of that name can read this thread", policy.Unpunctuated(mention)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), warnings, nil
}

func (v *view) meantBy(mention string) ([]policy.Actor, error) {
	if policy.Unpunctuated(mention) == policy.Operators {
		return v.operators()
	}
	for _, name := range slices.Compact([]string{mention, policy.Unpunctuated(mention)}) {
		if l, err := v.tx.Lineage(name); !errors.Is(err, store.ErrNotFound) {
			return []policy.Actor{l.At(v.now)}, err
		}
	}
	return nil, nil
}

// tell sends the server's notice to principals, in a direct thread of its own.
func (w *writer) tell(names []string, e entry) error {
	e.system, e.details.To = true, names
	_, err := w.publish(draft{entry: e, thread: policy.Thread{Members: names}, kind: api.PostNotice, to: recipients(api.ItemAlert, names...)})
	return err
}
