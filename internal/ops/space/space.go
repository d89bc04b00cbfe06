package space

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var createSpace = &engine.Op[api.SpaceRequest, api.Space, policy.Space]{
	Route: api.CreateSpace, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.SpaceRequest) (policy.Space, error) {
		return identity.SpaceToRevise(v, "name", in.Name)
	},
	Apply: func(w *engine.Writer, in api.SpaceRequest, s policy.Space) (int64, error) {
		if s.ID != 0 {
			return 0, engine.NameFree(nil, "space", s.Name)
		}
		return identity.ReviseSpace(w, in, s)
	},
	Show: showStored[api.SpaceRequest],
}

var updateSpace = &engine.Op[api.SpaceRequest, api.Space, policy.Space]{
	Route: api.UpdateSpace, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.SpaceRequest) (policy.Space, error) {
		return identity.StewardedSpace(v, "name", in.Name)
	},
	Apply: identity.ReviseSpace,
	Show:  showStored[api.SpaceRequest],
}

var listSpaces = &engine.Op[api.ListSpacesRequest, api.SpaceList, api.None]{
	Route: api.ListSpaces, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, in api.ListSpacesRequest, _ api.None) (out api.SpaceList, err error) {
		out.Spaces, out.Next, err = engine.List[policy.Space, api.Space]{
			Fetch: func(w store.Window) ([]policy.Space, error) { return v.Tx.Spaces(in.All, w) },
			ID:    func(s policy.Space) int64 { return s.ID },
			Keep:  func(s policy.Space) (bool, error) { return v.Actor.Stewards(s.Name), nil },
			Show:  func(s policy.Space) (api.Space, error) { return show(v, s) },
		}.Page(in.Page)
		return out, err
	},
}

var getSpace = &engine.Op[api.ByName, api.SpaceDetail, policy.Space]{
	Route: api.GetSpace, Access: policy.InCharge, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByName) (policy.Space, error) {
		return identity.StewardedSpace(v, "name", in.Name)
	},
	Show: func(v *engine.View, _ api.ByName, s policy.Space) (api.SpaceDetail, error) {
		out, err := v.Tx.SpaceContents(s.Name)
		if err != nil {
			return out, err
		}
		if out.Open, err = openMatters(v, s.Name); err != nil {
			return out, err
		}
		out.Space, err = show(v, s)
		return out, err
	},
}

func showStored[In any](v *engine.View, _ In, s policy.Space) (api.Space, error) {
	s, err := v.Tx.Space(s.Name)
	if err != nil {
		return api.Space{}, err
	}
	return show(v, s)
}

func show(v *engine.View, s policy.Space) (api.Space, error) {
	stewards, err := v.Stewards(s.Name)
	out := api.Space{
		ID: s.ID, Name: s.Name, State: s.State, Stewards: append([]string{}, stewards...), Retain: api.Duration(s.Retain),
		Limits: v.Engine.Limits.LimitsOf(s), CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt(), ClosedAt: s.Closed.At,
	}
	if s.State == api.SpaceOpen && s.Ended(v.Now) {
		out.State, out.ClosedAt = api.SpaceClosed, s.ExpiresAt()
	}
	if err != nil || out.State != api.SpaceOpen {
		return out, err
	}
	out.Freeze = s.Freeze.Shown()
	out.Members, err = v.Tx.SpaceSize(s.Name)
	return out, err
}

// openMatters names the first few things in a space that wait for a person, and whose evidence must therefore stay.
func openMatters(v *engine.View, space string) ([]string, error) {
	const most = 20
	open, err := v.Tx.OpenMatters(space, most)
	return append([]string{}, open...), err
}
