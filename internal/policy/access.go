package policy

import (
	"example.org/commons/api"
)

// Access says who may call an operation at all. The zero value admits nobody.
type Access int

const (
	_ Access = iota
	// ByCode takes no token: the credential is in the request.
	ByCode
	// AnyToken admits every live token, however narrowed, to what is its own or what its scopes show.
	AnyToken
	// WholeToken is for a principal's own affairs, which no scope covers.
	WholeToken
	// ByScope needs a scope for what the call is about.
	ByScope
	// ByAncestry is power over a principal, for its ancestors and those in charge of it.
	ByAncestry
	// InCharge is for operators, and for a steward as far as the call is about its space.
	InCharge
	// OperatorOnly needs admin.
	OperatorOnly
)

var accessWords = map[Access]string{
	ByCode:       "whoever has the credential",
	AnyToken:     "any token",
	WholeToken:   "any token that is not narrowed",
	ByScope:      "a token with the scope for it",
	ByAncestry:   "ancestors, stewards and operators",
	InCharge:     "operators, and stewards within their space",
	OperatorOnly: "operators",
}

// String says who is admitted, or is empty for a value that is not valid.
func (access Access) String() string { return accessWords[access] }

// DependsOnRequest reports whether only the operation's own rule can finish the decision.
func (access Access) DependsOnRequest() bool {
	return access == ByCode || access == ByScope || access == ByAncestry || access == InCharge
}

// Check makes as much of the decision as needs no facts about the request.
func (access Access) Check(a Actor) error {
	switch access {
	case AnyToken, ByScope, ByAncestry:
		return nil
	case WholeToken:
		return a.needWhole()
	case InCharge:
		if a.InCharge() {
			return nil
		}
		return a.NeedOperator()
	case OperatorOnly:
		return a.NeedOperator()
	default:
		return api.Errorf(api.CodeForbidden, "no token may do this").WithHint("Tell an operator.")
	}
}
