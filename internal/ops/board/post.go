package board

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// posting is a post on its way.
type posting struct {
	Draft
	pace      policy.Pace // of its thread
	to        []string    // with whom it starts a direct thread
	published Published   // empty on a replay
}

func createPost(loops *loops) engine.Operation {
	return &engine.Op[api.PostRequest, api.Posted, *posting]{
		Route: api.CreatePost, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
		ReadAhead: func(in api.PostRequest) store.Needs { return store.Needs{ReplyTo: in.ReplyTo} },
		Authorize: authorizePost,
		MayApply:  func(v *engine.View, _ api.PostRequest, p *posting) error { return MayTalk(v, p.Thread, p.pace) },
		Apply: func(w *engine.Writer, in api.PostRequest, p *posting) (int64, error) {
			reached, err := loops.brake(w, p.Thread.ID, in.Body, len(in.Files) > 0)
			if err != nil {
				return 0, err
			}
			if p.published, err = Publish(w, p.draft(in)); err != nil {
				return 0, err
			}
			w.AfterStep(func() { reached(p.published) })
			return p.published.ID, nil
		},
		Show: func(v *engine.View, _ api.PostRequest, p *posting) (out api.Posted, err error) {
			out.Warnings = p.published.warnings
			if p.published.ID == 0 || p.published.suspect {
				out.Post, err = ShowPost(v, v.Result, p.Thread)
			} else {
				out.Post, err = showLoaded(v, p.published.Post, p.Thread)
			}
			return out, err
		},
	}
}

var getPost = &engine.Op[api.ByID, api.Post, store.Thread]{
	Route: api.GetPost, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByID) (store.Thread, error) { return threadOf(v, "post", in.ID) },
	Show: func(v *engine.View, in api.ByID, t store.Thread) (api.Post, error) {
		return showForReading(v, in.ID, t.Thread)
	},
}

func authorizePost(v *engine.View, in api.PostRequest) (*posting, error) {
	p, err := address(v, in)
	if err != nil {
		return nil, err
	}
	p.Kind = cmp.Or(in.Kind, api.PostMessage)
	if err := policy.MayPostKind(v.Actor, p.Kind, p.Thread); err != nil {
		return nil, err
	}
	return p, policy.Required("body", in.Body)
}

func (p *posting) draft(in api.PostRequest) Draft {
	created := &event.PostCreated{
		Posted: event.Posted{Board: p.Thread.Board, ReplyTo: p.ReplyTo, To: p.to},
		Thread: p.Thread.ID, ThreadKind: p.Thread.Kind,
	}
	if p.Kind != api.PostMessage {
		created.Kind = p.Kind
	}
	d := p.Draft
	d.Event, d.Files = created, in.Files
	d.Texts = event.Texts{event.Said(event.TextTitle, "title", in.Title), event.Said(event.TextBody, "body", in.Body)}
	d.To = policy.Recipients(api.ItemDirect, p.to...)
	if p.Kind == api.PostAnnouncement {
		d.ToAll = api.ItemAnnouncement
	}
	return d
}

// address finds where a post goes, and checks that the caller may put it there.
func address(v *engine.View, in api.PostRequest) (*posting, error) {
	to, err := policy.ParseNames("to", in.To)
	if err != nil {
		return nil, err
	}
	switch onBoard := strings.TrimSpace(in.Board) != ""; {
	case len(to) > 0 && (onBoard || in.ReplyTo != 0):
		return nil, api.Invalid("to", "starts a direct thread, and cannot go with board or reply_to; mention @name in the body instead")
	case len(to) > 0:
		return addressDirect(v, to)
	case in.ReplyTo != 0:
		return addressReply(v, in)
	case !onBoard:
		return nil, api.Invalid("board", "or reply_to or to must say where the post goes")
	}
	b, err := Named(v, "board", in.Board)
	if err != nil {
		return nil, err
	}
	return &posting{Draft: Draft{Thread: policy.Thread{Board: b.Name}}}, v.Actor.Need(policy.Post, b.Name)
}

func addressReply(v *engine.View, in api.PostRequest) (*posting, error) {
	t, err := threadOf(v, "post", in.ReplyTo)
	if err != nil {
		return nil, err
	}
	board, err := policy.ParseFilter("board", in.Board)
	if err != nil {
		return nil, err
	}
	if board != "" && board != t.Board && policy.Within(v.Actor.Space(), board) != t.Board {
		return nil, api.Invalid("board", "is not the board of the post in reply_to; give only one of them")
	}
	return &posting{Draft: Draft{Thread: t.Thread, ReplyTo: in.ReplyTo}, pace: t.Pace}, mayReply(v, t.Thread)
}

func addressDirect(v *engine.View, to []string) (*posting, error) {
	to, err := engine.Each(to, func(name string) (string, error) { return recipient(v, name) })
	if err != nil {
		return nil, err
	}
	members := append([]string{v.Actor.Name()}, to...)
	slices.Sort(members)
	return &posting{Draft: Draft{Thread: policy.Thread{Members: slices.Compact(members)}}, to: to}, nil
}

// recipient gives the name of a principal that the caller may write to.
func recipient(v *engine.View, asked string) (string, error) {
	name, err := v.PrincipalMeant(asked)
	if err != nil {
		return "", err
	}
	v.Target = event.OnPrincipal.Named(name)
	l, err := v.Tx.Lineage(name)
	missing := errors.Is(err, store.ErrNotFound)
	if err != nil && !missing {
		return "", err
	}
	// A member has dm for whom it may have meant, so it is not sent to ask for more.
	if v.Actor.Space() != "" && (missing || !l.Human() && v.Actor.KeptFrom(l)) {
		return "", noSuchRecipient(v, asked)
	}
	if err := v.Actor.Need(policy.DM, name); err != nil {
		return "", err
	}
	if missing {
		return "", noSuchRecipient(v, asked)
	}
	return name, policy.NotRetired(l)
}

func noSuchRecipient(v *engine.View, asked string) error {
	name := policy.Within(v.Actor.Space(), asked)
	names, err := v.Tx.NamesOfLength(name)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(other string) bool { return !v.Actor.Can(policy.DM, other) })
	return policy.Suggest(policy.NotFoundIn("to", "principal", asked), name, names)
}
