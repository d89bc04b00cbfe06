package console

import (
	"time"

	"example.org/commons/api"
)

type resourcesPage struct {
	Resources []resourceRow
	More      pager
}

// resourceRow sums up what stands on a resource.
type resourceRow struct {
	api.ResourceDetail
	Held             bool // all of it
	HeldProposals    int
	Maintenance      time.Time // when the next window starts
	Running, Stopped int
}

func (s *console) resources(v *visit) page {
	list := must(v, api.ListResources, api.ListRequest{Archived: true, Page: api.Page{Cursor: v.page().Cursor, Limit: 25}}) // each row is a call
	data := resourcesPage{More: v.more(list.Next)}
	for _, r := range list.Resources {
		data.Resources = append(data.Resources, rowOf(must(v, api.GetResource, api.ByName{Name: r.Name})))
	}
	return page{Template: "resources", Section: "resources", Title: "Resources", Data: data}
}

func rowOf(r api.ResourceDetail) resourceRow {
	row, held := resourceRow{ResourceDetail: r}, map[int64]bool{}
	for _, h := range r.Holds {
		switch {
		case h.Proposal != 0:
			held[h.Proposal] = true
		case h.Standing:
			row.Held = true
		case row.Maintenance.IsZero() || h.StartsAt.Before(row.Maintenance):
			row.Maintenance = h.StartsAt
		}
	}
	row.HeldProposals = len(held)
	for _, l := range r.Leases {
		if l.Stopped == "" {
			row.Running++
		} else {
			row.Stopped++
		}
	}
	return row
}
