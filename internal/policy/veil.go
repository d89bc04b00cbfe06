package policy

import (
	"slices"

	"example.org/commons/internal/text/words"
)

// Stranger stands for the name of a principal that the reader is kept apart from.
const Stranger = "someone in another space"

// Veil says which spaces' names and words a reader may not see on some resources. Their owners see all. The zero value hides nothing.
type Veil struct {
	reader Actor
	owner  bool
}

// VeilOn gives a's veil on what stands on some resources.
func (a Actor) VeilOn(resources ...Resource) Veil {
	if a.Lineage == nil || len(a.Self().Spaces) == 0 {
		return Veil{}
	}
	owner := slices.ContainsFunc(resources, func(r Resource) bool { return slices.Contains(r.Owners, a.Name()) && a.Token.concerns(r.Name) })
	return Veil{reader: a, owner: owner}
}

// Hides reports whether what is of a space is kept from the reader.
func (v Veil) Hides(space string) bool {
	a := v.reader
	return a.Lineage != nil && space != "" && space != a.Space() && !v.owner && !a.Can(Read, Within(space, Governance))
}

// HidesName reports whether a principal, and what it does, are kept from the reader.
func (v Veil) HidesName(name string) bool {
	return v.reader.Lineage != nil && v.Hides(v.reader.SpaceOf(name)) && !v.reader.InChargeOf(name)
}

// Name gives a principal's name as the reader may see it.
func (v Veil) Name(name string) string {
	if v.HidesName(name) {
		return Stranger
	}
	return name
}

// Names gives some names as the reader may see them.
func (v Veil) Names(names []string) []string {
	if !slices.ContainsFunc(names, v.HidesName) {
		return names
	}
	return append(slices.DeleteFunc(slices.Clone(names), v.HidesName), Stranger)
}

// Lease gives a lease as it is shown. It is no longer fit to decide by.
func (v Veil) Lease(l Lease) Lease {
	if v.HidesName(l.Holder) {
		l.Holder, l.Paths, l.Proposal = Stranger, nil, 0
		l.Resources = slices.DeleteFunc(slices.Clone(l.Resources), v.HidesName)
	}
	return l
}

// Hold gives a hold as it is shown. It is no longer fit to decide by.
func (v Veil) Hold(h Hold) Hold {
	if v.Hides(h.Space) {
		h.By, h.Reason, h.Thread = Stranger, WithheldWords, 0
	}
	return h
}

// mayAnswer reports whether the reader could reply in a hold's thread. A member speaks only in its own space.
func (v Veil) mayAnswer(h Hold) bool {
	return !v.Hides(h.Space) && (v.reader.Lineage == nil || v.owner || v.reader.Space() == "" || v.reader.Space() == h.Space)
}

// KeptFrom reports whether a may not even learn that a principal exists, since they are on two sides of a space's edge.
func (a Actor) KeptFrom(other Lineage) bool {
	return a.Space() != other.Space() && !a.Knows(other) && !a.InLineOf(other)
}

// ownersFor lists r's owners, as a may see them, for a sentence.
func (r Resource) ownersFor(a Actor) string { return words.List(a.VeilOn(r).Names(r.Owners), "or") }
