package policy

// Oversees reports whether a may count a member's whole family: its sponsor and operators may.
func (a Actor) Oversees(member Lineage) bool {
	return a.Operator() || member.Sponsor() == a.Name() && MayTend(a, member) == nil
}
