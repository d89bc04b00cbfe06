package applyfile

import (
	"github.com/pelletier/go-toml/v2/unstable"

	"example.org/commons/api"
)

// Decoding takes time by the square of the keys in a table, so they are counted first.
const (
	mostBytes  = 1 << 20
	mostKeys   = 100  // of one table, with those within it
	mostParts  = 8    // of a table's name
	mostTables = 7000 // a request holds 1,000 each of boards, routes, resources with their match, and spaces with their limits
)

// checkSize leaves mistakes of syntax to the decoder, which stops at the same place.
func checkSize(text string) error {
	if len(text) > mostBytes {
		return tooLarge("the file is larger than the limit of %d bytes", mostBytes)
	}
	var p unstable.Parser
	p.Reset([]byte(text))
	for tables, keys := 0, 0; p.NextExpression(); {
		node := p.Expression()
		if node.Kind != unstable.KeyValue {
			tables, keys = tables+1, 0
			if countKeys(node) > mostParts {
				return tooLarge("a table's name has more than the limit of %d parts", mostParts)
			}
		}
		if tables > mostTables {
			return tooLarge("the file has more than the limit of %d tables", mostTables)
		}
		if keys += countKeys(node); keys > mostKeys {
			return tooLarge("a table has more than the limit of %d keys", mostKeys)
		}
	}
	return nil
}

func countKeys(node *unstable.Node) (n int) {
	if node.Kind == unstable.Key {
		return 1
	}
	for it := node.Children(); it.Next(); {
		n += countKeys(it.Node())
	}
	return n
}

func tooLarge(format string, limit int) error {
	return api.Errorf(api.CodeTooLarge, format, limit).WithHint("Check that it is the right file, or apply it in parts.")
}
