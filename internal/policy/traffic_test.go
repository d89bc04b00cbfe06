package policy_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.org/commons/internal/policy"
)

func TestTheBusiestClientsLoseTheirTrafficFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		items, total, most := map[string]int{}, 0, random.IntN(300)
		for i := range random.IntN(8) {
			items[fmt.Sprint(i)] = 1 + random.IntN(100)
			total += items[fmt.Sprint(i)]
		}
		excess, left, largest := policy.TrimTraffic(items, most), 0, 0
		for client, n := range items {
			left, largest = left+n-excess[client], max(largest, n-excess[client])
		}
		if left > most || left < min(total, most)-len(items) || total <= most && len(excess) > 0 {
			t.Fatalf("%v with room for %d loses %v", items, most, excess)
		}
		for client := range excess {
			if items[client]-excess[client] != largest {
				t.Fatalf("%v with room for %d loses %v, which leaves %s less than another", items, most, excess, client)
			}
		}
	}
}
