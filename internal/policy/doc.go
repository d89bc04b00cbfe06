// Package policy owns every rule of Commons, as pure functions of facts and a time.
//
// It does no I/O and reads no clock. A rule answers with nil or an *api.Error
// that tells the caller what to do next. Facts may be shared through a cache,
// so nothing here changes its arguments.
package policy
