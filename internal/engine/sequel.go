package engine

import (
	"reflect"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// Sequel is what a feature adds to the post of one of its events, when that is read: what has come of it since.
type Sequel struct {
	of  reflect.Type
	add func(v *View, p *api.Post, e event.Event) error
}

// SequelOf gives the sequel for the posts of one type of event.
func SequelOf[E event.Event](add func(v *View, p *api.Post, e E) error) Sequel {
	return Sequel{of: reflect.TypeFor[E](), add: func(v *View, p *api.Post, e event.Event) error { return add(v, p, e.(E)) }}
}

// BringUpToDate adds a post's sequel. Its step goes if that is overtaken, and is otherwise fitted to the caller.
func (v *View) BringUpToDate(p *api.Post) error {
	stored, err := v.Tx.Event(p.ID)
	if err != nil {
		return err
	}
	e, err := event.Decode(stored.Action, stored.Details)
	if err != nil {
		return err
	}
	if sequel, ok := v.Engine.registry.sequels[reflect.TypeOf(e)]; ok {
		if err := sequel.add(v, p, e); err != nil {
			return err
		}
	}
	if p.Now != "" || p.Next == nil {
		p.Next = nil
		return nil
	}
	p.Next, err = v.StepFor(*p.Next)
	return err
}
