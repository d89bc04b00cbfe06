package console

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
)

// mostParticipants is how many a page lists. The saved evidence has all.
const mostParticipants = 100

type findingsPage struct {
	Findings []findingRow
	More     pager
}

type findingRow struct {
	api.FindingDetail
	Headline, Where string
}

func (s *console) findings(v *visit) page {
	list := must(v, api.ListFindings, v.page())
	data := findingsPage{More: v.more(list.Next)}
	for _, f := range list.Findings {
		data.Findings = append(data.Findings, findingRow{f, detect.Headline(f.Finding), detect.Where(f.Finding)})
	}
	return page{Template: "findings", Section: "alerts", Title: "Findings", Data: data}
}

type findingPage struct {
	api.FindingDetail
	Headline, Explanation, Where, SaveFirst string
	Agents                                  int
	Bars                                    []stretchBar
	Discussion                              discussion
	Holds                                   []api.Hold // on all of its resource
	Denied                                  bool       // the route has its denials already
}

type stretchBar struct {
	api.Stretch
	X, Top, Height int
}

func (s *console) finding(v *visit) page {
	in := asked[api.ThreadRequest](v, "id", "cursor")
	f := must(v, api.GetFinding, api.ByID{ID: in.ID})
	data := findingPage{
		FindingDetail: f, Headline: detect.Headline(f.Finding), Explanation: detect.Explanation(f.Finding), Where: detect.Where(f.Finding),
		SaveFirst: detect.SaveFirst, Agents: detect.Agents(f.Finding), Bars: stretchBars(f.Timeline),
		Discussion: s.alertDiscussion(v, in),
	}
	if data.Holds = wholeHolds(v, f.Resource); len(f.Denials) > 0 {
		route, _ := routeOf(v, f.Resource)
		data.Denied = !slices.ContainsFunc(f.Denials, func(pattern string) bool { return !slices.Contains(route.DeniedRequests, pattern) })
	}
	data.Participants = firstOf(f.Participants, mostParticipants)
	return page{Template: "finding", Section: "alerts", Title: data.Headline, Data: data, Feed: data.Discussion.feed()}
}

func stretchBars(timeline []api.Stretch) (bars []stretchBar) {
	peak := 1
	for _, s := range timeline {
		peak = max(peak, s.Requests)
	}
	for i, s := range timeline {
		if s.Requests > 0 {
			height := max(3, s.Requests*chartHeight/peak)
			bars = append(bars, stretchBar{s, i*10 + 1, chartHeight - height, height})
		}
	}
	return bars
}
