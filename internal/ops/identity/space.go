package identity

import (
	"errors"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// StewardedSpace loads a space that the caller is in charge of. Anyone else is refused alike, whether or not it exists.
func StewardedSpace(v *engine.View, field, name string) (policy.Space, error) {
	s, err := SpaceToRevise(v, field, name)
	if err == nil && s.ID == 0 {
		return s, policy.Suggest(policy.NotFoundIn(field, "space", s.Name), s.Name, v.Actor.Stewarded())
	}
	return s, err
}

// SpaceToRevise is StewardedSpace for one that may be new, and then has no id.
func SpaceToRevise(v *engine.View, field, name string) (policy.Space, error) {
	name, err := policy.ParseSpaceName(field, name)
	if err != nil {
		return policy.Space{}, err
	}
	if _, err := policy.ParseNewName(field, name); err != nil {
		return policy.Space{}, err
	}
	v.Target = event.OnSpace.Named(name)
	if err := v.Actor.NeedSteward(name); err != nil {
		return policy.Space{}, err
	}
	s, err := v.Tx.Space(name)
	if errors.Is(err, store.ErrNotFound) {
		return policy.Space{Name: name, State: api.SpaceOpen, CreatedAt: v.Now}, nil
	}
	return s, err
}

// ReviseSpace logs and stores a space with what the request sets. It is new if it has no id.
func ReviseSpace(w *engine.Writer, in api.SpaceRequest, s policy.Space) (id int64, err error) {
	revised, err := s.Revised(w.Actor, in)
	if err != nil {
		return 0, err
	}
	if revised.TTL != s.TTL { // which would open it again
		if err := s.Open(w.Now); err != nil {
			return 0, err
		}
	}
	settings := &event.SpaceCreated{TTL: api.Duration(revised.TTL), Retain: api.Duration(revised.Retain), Limits: revised.Limits}
	if s.ID == 0 {
		id, err = addSpace(w, revised, settings)
	} else {
		id, err = putSpace(w, revised, (*event.SpaceUpdated)(settings))
	}
	if err != nil || in.Stewards == nil {
		return id, err
	}
	return id, changeStewards(w, s, in.Stewards)
}

func addSpace(w *engine.Writer, s policy.Space, e event.Event) (_ int64, err error) {
	const mostNamed = 21
	inTheWay, err := w.Tx.NamesIn(s.Name, mostNamed)
	if err != nil {
		return 0, err
	}
	if err := policy.PrefixFree(s.Name, inTheWay); err != nil {
		return 0, err
	}
	s.ID = w.NextID()
	if err := w.Tx.AddSpace(s); err != nil {
		return 0, err
	}
	if _, err := w.Log(engine.Entry{Event: e, Target: event.OnSpace.Named(s.Name), Texts: event.Texts{event.Names("name", s.Name)}}); err != nil {
		return 0, err
	}
	if err := w.Pin(); err != nil { // from here on the caller knows whose these names are
		return 0, err
	}
	for _, b := range s.FirstBoards() {
		if _, err := board.Put(w, policy.Board{}, b); err != nil {
			return 0, err
		}
	}
	return s.ID, nil
}

func putSpace(w *engine.Writer, s policy.Space, e event.Event) (int64, error) {
	id, err := w.Log(engine.Entry{Event: e, Target: event.OnSpace.Named(s.Name)})
	if err != nil {
		return 0, err
	}
	return id, UpdateSpace(w, s)
}

// UpdateSpace stores a change to a space, and has its members that wait look again.
func UpdateSpace(w *engine.Writer, s policy.Space) error {
	w.Wake(engine.SpaceTopic(s.Name))
	return w.Tx.PutSpace(s)
}

// changeStewards grants steward to those who are newly named. Only an operator takes it from one who no longer is.
func changeStewards(w *engine.Writer, s policy.Space, named []string) error {
	after, err := policy.ParseNames("stewards", named)
	if err != nil {
		return err
	}
	before, err := NamedStewards(w.View, s.Name)
	if err != nil {
		return err
	}
	scope := policy.Scopes{{Verb: policy.Steward, Pattern: s.Name}}
	for _, name := range slices.Concat(after, before) {
		if slices.Contains(after, name) == slices.Contains(before, name) {
			continue
		}
		l, err := Named(w.View, "stewards", name)
		if err != nil {
			return err
		}
		change := appoint
		if slices.Contains(before, name) {
			change = dismiss
		}
		if err := change(w, l, scope); err != nil {
			return err
		}
	}
	return nil
}

// NamedStewards gives the people who have been granted this very space. One who has it by a pattern is not the space's to dismiss.
func NamedStewards(v *engine.View, space string) (names []string, err error) {
	humans, err := v.Tx.Humans()
	for _, p := range humans {
		if slices.Contains(p.Scopes(v.Now), policy.Scope{Verb: policy.Steward, Pattern: space}) {
			names = append(names, p.Name)
		}
	}
	return names, err
}

func appoint(w *engine.Writer, person policy.Lineage, scope policy.Scopes) error {
	if err := policy.MaySteward(person); err != nil {
		return err
	}
	return Grant(w, person.Self(), scope, time.Time{})
}

func dismiss(w *engine.Writer, steward policy.Lineage, scope policy.Scopes) error {
	if err := w.Actor.NeedOperator(); err != nil {
		return err
	}
	p, err := policy.ChangeGrants(w.Actor, steward, nil, scope)
	if err != nil {
		return err
	}
	_, err = putGrants(w, p, nil, scope)
	return err
}
