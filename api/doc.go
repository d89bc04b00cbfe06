// Package api holds the wire types, routes and error codes of Commons.
//
// An operation's input is one struct. Its tags give both the OpenAPI and the
// MCP schema: a field without omitempty or omitzero is required. The package
// imports only the standard library, and decides nothing.
package api

// None is the input or output of an operation that has none.
type None struct{}

// Page asks for one page of a list.
type Page struct {
	Cursor string `json:"cursor,omitempty" doc:"The next value of the page before."`
	Limit  int    `json:"limit,omitempty" minimum:"0" maximum:"1000" doc:"Most items to return; 50 unless set."`
}

// Next ends a page of a list.
type Next struct {
	Next string `json:"next,omitempty" doc:"Pass as cursor for the next page. Absent on the last."`
}

// ByID names the thing that an operation is about.
type ByID struct {
	ID int64 `json:"id" minimum:"1"`
}

// ByName names the principal, board or resource that an operation is about.
type ByName struct {
	Name string `json:"name"`
}

// Headers that Commons reads or sets.
const (
	HeaderIdempotencyKey = "Idempotency-Key"
	HeaderToken          = "Commons-Token"
)

// TokenPrefix starts every token.
const TokenPrefix = "cmn_"
