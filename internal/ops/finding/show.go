package finding

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Findings are for the people in charge alone. Their samples are the messages, so an agent who could read them would have the board back.

var listFindings = &engine.Op[api.Page, api.FindingList, api.None]{
	Route: api.ListFindings, Access: policy.InCharge, Budget: policy.ForReading, BySpace: true,
	Authorize: func(*engine.View, api.Page) (api.None, error) { return api.None{}, nil }, // each is checked as it is listed
	Show: func(v *engine.View, in api.Page, _ api.None) (out api.FindingList, err error) {
		out.Findings, out.Next, err = engine.List[policy.Finding, api.FindingDetail]{
			Fetch: v.Tx.Findings,
			ID:    func(f policy.Finding) int64 { return f.ID },
			Keep:  func(f policy.Finding) (bool, error) { return v.Actor.Stewards(f.Space), nil },
			Show:  func(f policy.Finding) (api.FindingDetail, error) { return show(v, f) },
		}.Page(in)
		return out, err
	},
}

var getFinding = &engine.Op[api.ByID, api.FindingDetail, policy.Finding]{
	Route: api.GetFinding, Access: policy.InCharge, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByID) (policy.Finding, error) { return loadWhole(v, in.ID) },
	Show:      func(v *engine.View, _ api.ByID, f policy.Finding) (api.FindingDetail, error) { return show(v, f) },
}

func load(v *engine.View, id int64) (policy.Finding, error) {
	f, err := v.Tx.Finding(id)
	if err == nil && !v.Actor.Stewards(f.Space) {
		err = store.ErrNotFound
	}
	return f, engine.Missing(err, "finding", id)
}

// loadWhole is not for the writer: a finding can have a whole fleet in it.
func loadWhole(v *engine.View, id int64) (policy.Finding, error) {
	if f, err := load(v, id); err != nil {
		return f, err
	}
	return withEvidence(v, id)
}

func withEvidence(v *engine.View, id int64) (policy.Finding, error) {
	f, err := v.Tx.Finding(id)
	if err != nil {
		return f, err
	}
	f.Finding, err = v.Tx.Evidence(id)
	return f, err
}

func show(v *engine.View, f policy.Finding) (api.FindingDetail, error) {
	a, err := v.Tx.Alert(f.ID)
	out := api.FindingDetail{ID: f.ID, Finding: f.Finding, Open: a.ClosedAt.IsZero(), Denials: f.Denials()}
	if err != nil {
		return out, err
	}
	if out.Suspended, err = v.Tx.HasFindingStops(f.ID); err != nil || f.Expected == 0 {
		return out, err
	}
	said, err := v.Tx.Post(f.Expected)
	out.Expected = &api.Expectation{By: said.Actor, At: said.At, Reason: said.Body}
	return out, err
}
