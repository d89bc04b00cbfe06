package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/secrets"
	"example.org/commons/internal/store"
)

// refuseSecret answers a text in which a secret was found, and has any live token in it revoked.
func (v *view) refuseSecret(field string, found *secrets.Finding) error {
	if found == nil {
		return nil
	}
	e := api.Errorf(api.CodeSecretDetected, "%s has what looks like %s, on line %d", field, found.Kind, found.Line)
	e.Field = field
	for _, secret := range found.Tokens {
		t, err := v.tx.TokenByHash(hashToken(secret))
		if errors.Is(err, store.ErrNotFound) || err == nil && (!t.RevokedAt.IsZero() || !v.now.Before(t.ExpiresAt)) {
			continue
		}
		if err != nil {
			return err
		}
		e.Detail += fmt.Sprintf("; token %d is now revoked", t.ID)
		by := v.actor.Name()
		v.regardless = append(v.regardless, func(w *writer) error { return w.revokeLeaked(t, by) })
	}
	return e.WithHint("Nothing was stored. Replace it with a placeholder, and tell your sponsor if others may have seen it.")
}

func (w *writer) revokeLeaked(t policy.Token, by string) error {
	id, err := w.revoke(t)
	holder, holderErr := w.tx.Lineage(t.Principal)
	if err := cmp.Or(err, holderErr); err != nil || id == 0 {
		return err
	}
	return w.tell([]string{holder.Sponsor()}, entry{action: "token.leak", target: target("token", t.ID), texts: []text{
		notice("%s tried to post token %d of %s, so it was revoked. Issue another with: commons token issue %[3]s", by, t.ID, t.Principal),
	}})
}

// screened runs keep, which stores words and gives the post that has them,
// unless a filter refuses them. It reports whether it queued the post for a moderator.
func (w *writer) screened(words string, keep func() (int64, error)) (queued bool, err error) {
	filters, err := w.tx.Filters()
	matched := policy.Screen(w.actor, filters, words)
	if err != nil || matched.Effect == api.FilterRefuse {
		return false, cmp.Or(err, policy.Filtered(matched))
	}
	post, err := keep()
	var why string
	switch flags := policy.Flags(words); {
	case err == nil && matched.ID != 0:
		why = fmt.Sprintf("filter %d matched it", matched.ID)
	case err == nil && len(flags) > 0:
		why = fmt.Sprintf("it is flagged as %s", flags)
	default:
		return false, err
	}
	p, err := w.placed(post)
	if err == nil {
		_, err = w.report(p, entry{system: true, texts: []text{reason(why)}})
	}
	if err == nil && matched.Effect == api.FilterHide && policy.Talk(p.Kind) {
		err = w.hideForReview(p, why)
	}
	return true, err
}

func (e entry) words() string {
	return e.text(store.TextTitle) + "\n" + e.text(store.TextBody) + "\n" + e.text(store.TextCommand)
}

func (w *writer) publishScreened(d draft) (p published, err error) {
	queued, err := w.screened(d.words(), func() (_ int64, err error) {
		p, err = w.publish(d)
		return p.ID, err
	})
	p.screened = queued
	return p, err
}

// mayTalk says whether the caller may add its words to a thread now, which has no id if they start it.
func (v *view) mayTalk(t policy.Thread, pace policy.Pace) error {
	var b policy.Board
	var err error
	if !t.Direct() {
		b, err = v.tx.Board(t.Board)
	}
	var inThread, onBoard time.Time
	if err == nil && pace.Slow > 0 {
		inThread, err = v.tx.LastPosted(v.actor.Name(), t.Board, t.ID)
	}
	if err == nil && b.Slow > 0 {
		onBoard, err = v.tx.LastPosted(v.actor.Name(), t.Board, 0)
	}
	return cmp.Or(err, b.Open(), v.actor.MaySpeak(t.Board),
		pace.Admits(v.actor, t.Board, inThread), policy.Pace{Slow: b.Slow}.Admits(v.actor, t.Board, onBoard))
}

func (v *view) listFilters() (api.FilterList, error) {
	filters, err := v.tx.Filters()
	out := api.FilterList{Filters: []api.Filter{}}
	for _, f := range filters {
		out.Filters = append(out.Filters, f.Filter)
	}
	return out, cmp.Or(v.actor.NeedOperator(), err)
}

// ListFilters lists the filters, for operators only: an agent that knew them could word its way around.
func (c *Core) ListFilters(ctx context.Context, call Call, _ api.None) (api.FilterList, error) {
	return read(ctx, c, call, api.ListFilters.Name, (*view).listFilters)
}

func (w *writer) changeFilters(change func(api.FilterList) (int64, error)) (api.FilterList, error) {
	before, err := w.listFilters()
	if err == nil {
		_, err = w.once(func() (int64, error) { return change(before) })
	}
	if err != nil {
		return api.FilterList{}, err
	}
	return w.listFilters()
}

// CreateFilter adds a filter.
func (c *Core) CreateFilter(ctx context.Context, call Call, in api.FilterRequest) (api.FilterList, error) {
	return write(ctx, c, call, api.CreateFilter, in, ordinary, func(w *writer) (api.FilterList, error) {
		return w.changeFilters(func(api.FilterList) (int64, error) {
			_, err := policy.CompileFilter(in.Pattern)
			if err := cmp.Or(err, required("reason", in.Reason)); err != nil {
				return 0, err
			}
			effect := cmp.Or(in.Effect, api.FilterRefuse)
			id, err := w.log(entry{
				action: "filter.create", target: target("filter", w.nextID()), details: details{Effect: effect},
				texts: []text{{store.TextPattern, "pattern", in.Pattern}, reason(in.Reason)},
			})
			return id, cmp.Or(err, w.tx.AddFilter(id, effect))
		})
	})
}

// DeleteFilter removes a filter.
func (c *Core) DeleteFilter(ctx context.Context, call Call, in api.ByID) (api.FilterList, error) {
	return write(ctx, c, call, api.DeleteFilter, in, ordinary, func(w *writer) (api.FilterList, error) {
		return w.changeFilters(func(before api.FilterList) (int64, error) {
			if !slices.ContainsFunc(before.Filters, func(f api.Filter) bool { return f.ID == in.ID }) {
				return 0, policy.NotFound("filter", in.ID)
			}
			id, err := w.log(entry{action: "filter.delete", target: target("filter", in.ID)})
			return id, cmp.Or(err, w.tx.DropFilter(in.ID))
		})
	})
}
