package console

import (
	"fmt"
	"math"
	"slices"

	"example.org/commons/api"
)

type contactsPage struct {
	Families bool
	Contacts []api.Contact
	OffBoard []api.ReadContact
	Nodes    []node
	Chords   []chord
}

// node is a name on a ring around 0,0.
type node struct {
	Name, Anchor   string
	X, Y, Radius   int
	LabelX, LabelY int
}

type chord struct {
	api.Contact
	Path  string
	Width string
}

func (s *console) contacts(v *visit) page {
	const mostNodes, listed, ring = 24, 25, 200
	in := asked[api.ContactsRequest](v, "families")
	got := must(v, api.GetContacts, in)
	all := got.Contacts
	data := contactsPage{Families: in.Families, Contacts: firstOf(all, listed), OffBoard: firstOf(got.OffBoard, listed)}
	posts, busiest := map[string]int{}, 1
	var names []string
	for _, c := range all {
		for _, name := range []string{c.From, c.To} {
			if posts[name] == 0 && len(names) < mostNodes {
				names = append(names, name)
			}
			posts[name] += c.Posts
			busiest = max(busiest, posts[name])
		}
	}
	slices.Sort(names)
	for i, name := range names {
		// Half a step keeps two labels from meeting at the top or bottom.
		y, x := math.Sincos(2*math.Pi*(float64(i)+0.5)/float64(len(names)) - math.Pi/2)
		n := node{
			Name: name, Anchor: "start", X: int(ring * x), Y: int(ring * y), LabelX: int((ring + 20) * x), LabelY: int((ring+20)*y*(1+0.15*math.Pow(y, 24))) + 5,
			Radius: 4 + int(9*math.Sqrt(float64(posts[name])/float64(busiest))),
		}
		if x < -0.01 {
			n.Anchor = "end"
		}
		data.Nodes = append(data.Nodes, n)
	}
	thickest := 0 // the first that is drawn
	for _, c := range all {
		if from, to := slices.Index(names, c.From), slices.Index(names, c.To); from >= 0 && to >= 0 && from != to {
			thickest = max(thickest, c.Posts)
			a, b := data.Nodes[from], data.Nodes[to]
			data.Chords = append(data.Chords, chord{
				c, fmt.Sprintf("M%d %d Q%d %d %d %d", a.X, a.Y, (a.X+b.X)/6, (a.Y+b.Y)/6, b.X, b.Y),
				fmt.Sprintf("%.1f", 1+6*float64(c.Posts)/float64(thickest)),
			})
		}
	}
	return page{Template: "contacts", Section: "fleet", Title: "Who talks to whom", Data: data}
}
