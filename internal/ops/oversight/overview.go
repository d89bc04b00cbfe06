package oversight

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// getActivity counts events and denials over time.
var getActivity = &engine.Op[api.ActivityRequest, api.Activity, string]{
	Route: api.GetActivity, Access: policy.InCharge, Budget: policy.ForReading, BySpace: true,
	Authorize: purview[api.ActivityRequest],
	Show: func(v *engine.View, in api.ActivityRequest, space string) (out api.Activity, err error) {
		const intervals = 60
		step := (cmp.Or(in.Period.Std(), time.Hour) / intervals).Truncate(time.Second)
		if step == 0 {
			return out, api.Invalid("period", "must be at least 1m")
		}
		out.Step = api.Duration(step)
		start := v.Now.Truncate(step).Add(-(intervals - 1) * step)
		if space != "" {
			out.Intervals, err = v.Tx.ActivityIn(space, start, step, intervals)
			return out, err
		}
		before, err := v.Tx.EventsBefore(start)
		if err != nil {
			return out, err
		}
		for range intervals {
			end := start.Add(step)
			upTo, err := v.Tx.EventsBefore(end)
			if err != nil {
				return out, err
			}
			denials, err := v.Tx.Denials(start, end)
			if err != nil {
				return out, err
			}
			out.Intervals = append(out.Intervals, api.Interval{Start: start, Events: upTo - before, Denials: denials})
			start, before = end, upTo
		}
		return out, nil
	},
}

// getContacts counts who has lately talked to whom.
var getContacts = &engine.Op[api.ContactsRequest, api.Contacts, string]{
	Route: api.GetContacts, Access: policy.InCharge, Budget: policy.ForReading, BySpace: true,
	Authorize: purview[api.ContactsRequest],
	Show: func(v *engine.View, in api.ContactsRequest, space string) (api.Contacts, error) {
		const newest, busiest = 2000, 200
		addresses, err := v.Tx.Addresses(space, newest)
		if err != nil {
			return api.Contacts{}, err
		}
		var families map[string]string
		if in.Families {
			if families, err = v.Tx.FamilyNames(); err != nil {
				return api.Contacts{}, err
			}
		}
		as := func(name string) string { return cmp.Or(families[name], name) }
		contacts := countContacts(addresses, as)
		slices.SortFunc(contacts, func(a, b api.Contact) int {
			return cmp.Or(b.Posts-a.Posts, cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
		})
		offBoard, err := traffic.Contacts(v, traffic.OfSpace(space), busiest, as)
		return api.Contacts{Contacts: contacts[:min(len(contacts), busiest)], OffBoard: offBoard}, err
	},
}

// countContacts counts posts between principals, each under the name that as gives it.
func countContacts(addresses []store.Address, as func(string) string) []api.Contact {
	counts := map[api.Contact]int{}
	for _, a := range addresses {
		if len(a.Members) == 0 {
			a.Members = []string{a.Answers}
		}
		for _, to := range a.Members {
			if to != "" && to != a.Author && to != policy.SystemName && a.Author != policy.SystemName {
				counts[api.Contact{From: as(a.Author), To: as(to)}]++
			}
		}
	}
	contacts := []api.Contact{}
	for contact, posts := range counts {
		contact.Posts = posts
		contacts = append(contacts, contact)
	}
	return contacts
}
