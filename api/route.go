package api

// Route describes one operation, with its input and output types.
//
// A {field} in Path is filled from the input field of that JSON name. The
// other fields travel in the query for GET, and otherwise in a JSON body,
// which may be left out when nothing in it is required. Success is 200.
type Route[In, Out any] struct {
	Name    string // the OpenAPI operation id
	Method  string
	Path    string
	Summary string
}
