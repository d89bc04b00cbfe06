//go:build !linux

package agenttest

import "testing"

// Main runs a package's tests. Only Linux has network namespaces to run them in.
func Main(m *testing.M) int { return m.Run() }
