package policy

// Rank orders those who decide things. The server ranks as an agent does.
type Rank int

// The ranks, from the lowest. Their numbers are stored.
const (
	RankAgent Rank = iota
	RankPerson
	RankOperator
)

// Rank is the rank that the actor has with its token.
func (a Actor) Rank() Rank {
	switch {
	case a.Operator():
		return RankOperator
	case a.Human():
		return RankPerson
	}
	return RankAgent
}

// Decider is who stopped or removed something, with the rank that they had then.
type Decider struct {
	By   string `json:"by"`
	Rank Rank   `json:"rank"`
}

// Decider gives the actor as the author of a stop or a removal.
func (a Actor) Decider() Decider { return Decider{By: a.Name(), Rank: a.Rank()} }

// Human reports whether a person decided it.
func (d Decider) Human() bool { return d.Rank >= RankPerson }

// Removal is a scope that was taken from a principal.
type Removal struct {
	Decider
	Scope Scope `json:"scope"`
}
